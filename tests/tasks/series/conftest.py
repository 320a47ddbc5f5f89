import numpy as np
import pytest
from safetensors.numpy import save_file

from tensorrail.data.storage.checksums import digest


@pytest.fixture(scope="session")
def tiny_chronos(tmp_path_factory):
    """The settings of a member with Chronos-2's layout, 8 wide and 2 deep, and random weights."""
    shapes = {"shared.weight": (2, 8), "encoder.final_layer_norm.weight": (8,)}
    for block, (inputs, outputs) in {"input": (48, 8), "output": (8, 21 * 16)}.items():
        layers = {"hidden": (12, inputs), "output": (outputs, 12), "residual": (outputs, inputs)}
        for layer, shape in layers.items():
            shapes[f"{block}_patch_embedding.{layer}_layer.weight"] = shape
            shapes[f"{block}_patch_embedding.{layer}_layer.bias"] = shape[:1]
    for block in ("encoder.block.0.layer", "encoder.block.1.layer"):
        shapes |= {f"{block}.{layer}.layer_norm.weight": (8,) for layer in range(3)}
        shapes |= {f"{block}.2.mlp.wi.weight": (12, 8), f"{block}.2.mlp.wo.weight": (8, 12)}
        for layer, part in np.ndindex(2, 4):
            shapes[f"{block}.{layer}.self_attention.{'qkvo'[part]}.weight"] = (
                (8, 128) if part == 3 else (128, 8)
            )
    random, path = np.random.default_rng(0), tmp_path_factory.mktemp("weights") / "model.safetensors"
    save_file({name: random.normal(0, 0.3, shape).astype(np.float32) for name, shape in shapes.items()}, path)
    return {"kind": "chronos", "folder": str(path.parent), "sha256": digest(path)}
