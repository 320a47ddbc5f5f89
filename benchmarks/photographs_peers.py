"""Frozen features from PyTorch. Run it with a Python that has `torch` and `transformers`.

    python benchmarks/photographs_peers.py resnet18|dinov2_small PIXELS.npy FEATURES.npy
    python benchmarks/photographs_peers.py checked tests/models/backbones/dinov2_small.npz

The second writes the makers' features for made-up images, which `make test-pretrained` expects of ours.
"""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

CHECKED_SIZES = (112, 224)


def made_up(size: int) -> np.ndarray:
    """Two images of waves in each color."""
    down, across = np.mgrid[:size, :size] / size
    waves = [np.sin(3 * number * down + 40 * across**2 / number) for number in range(1, 7)]
    return (127 + 127 * np.reshape(waves, (2, 3, size, size))).transpose(0, 2, 3, 1).astype(np.uint8)


def dinov2_small() -> Callable[[Any], Any]:
    import torch
    from transformers import Dinov2Model

    model = Dinov2Model.from_pretrained("facebook/dinov2-small").eval()

    def forward(images: Any) -> Any:
        tokens = model(images).last_hidden_state
        return torch.cat([tokens[:, 0], tokens[:, 1:].mean(1)], 1)

    return forward


def resnet18() -> Callable[[Any], Any]:
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file
    from torch.nn import functional

    weights = load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors"))

    def convolve(values: Any, name: str, norm: str, stride: int = 1) -> Any:
        kernel = weights[f"{name}.weight"]
        statistics = (weights[f"{norm}.{part}"] for part in ("running_mean", "running_var", "weight", "bias"))
        values = functional.conv2d(values, kernel, None, stride, kernel.shape[-1] // 2)
        return functional.batch_norm(values, *statistics)

    def forward(images: Any) -> Any:
        values = functional.max_pool2d(convolve(images, "conv1", "bn1", 2).relu(), 3, 2, 1)
        for name in (f"layer{layer}.{block}" for layer in range(1, 5) for block in range(2)):
            shrinks = f"{name}.downsample.0.weight" in weights
            inner = convolve(values, f"{name}.conv1", f"{name}.bn1", 1 + shrinks).relu()
            if shrinks:
                values = convolve(values, f"{name}.downsample.0", f"{name}.downsample.1", 2)
            values = (values + convolve(inner, f"{name}.conv2", f"{name}.bn2")).relu()
        return values.mean((2, 3))

    return forward


def features(forward: Callable[[Any], Any], pixels: np.ndarray) -> np.ndarray:
    import torch

    batches = []
    with torch.inference_mode():
        for start in range(0, len(pixels), 8):
            colors = (pixels[start : start + 8] / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
            batches.append(forward(torch.tensor(colors).float().permute(0, 3, 1, 2)).numpy())
    return np.concatenate(batches)


if __name__ == "__main__":
    name, *paths = sys.argv[1:]
    if name == "checked":
        makers = dinov2_small()
        expected: dict[str, Any] = {str(size): features(makers, made_up(size)) for size in CHECKED_SIZES}
        np.savez(paths[0], **expected)
    else:
        backbone = {"resnet18": resnet18, "dinov2_small": dinov2_small}[name]()
        np.save(paths[1], features(backbone, np.load(paths[0], mmap_mode="r")))
