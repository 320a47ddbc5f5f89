"""DINOv2 as a member, on tiny random weights: the contract of every member, and what `add` writes."""

import os
import pickle
import subprocess
import sys
from argparse import Namespace
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from safetensors.numpy import save_file

from tensorrail.cli.adding.images import images_block
from tensorrail.data.sources.columns import image_dataset
from tensorrail.data.sources.load import load_source
from tensorrail.data.storage.checksums import digest
from tensorrail.data.storage.dataset import Part
from tensorrail.errors import DownloadError, UserError
from tensorrail.models.backbones import frozen
from tensorrail.models.backbones.head import fit_head
from tensorrail.models.backbones.views import views_of
from tensorrail.models.backend import tf
from tensorrail.models.learning import learn
from tensorrail.models.predictor import Predictor
from tensorrail.models.pretrained import weights
from tensorrail.models.training import checkpoints
from tensorrail.settings.evaluate import Evaluate
from tensorrail.settings.experiment import Experiment
from tensorrail.settings.params import parse_source
from tensorrail.tasks.images.defaults import ImageClassificationDefaults
from tensorrail.tasks.report import build_report

WIDTH, IMAGES = 64, 60
TRAIN = {"learning_rate": 1e-3, "steps": 6, "batch_size": 8, "refit": True}
# The number of classes, and the member's settings.
KINDS = {"frozen": (3, {}), "tuned": (2, {"fine_tune": 1, "flips": True, "crops": 1})}


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """The settings of a member with two narrow blocks of random weights."""
    random, folder = np.random.default_rng(0), tmp_path_factory.mktemp("dinov2")
    shapes = {"embeddings.cls_token": (1, 1, WIDTH), "embeddings.position_embeddings": (1, 10, WIDTH)}
    layers = {"embeddings.patch_embeddings.projection": (WIDTH, 3, 14, 14), "layernorm": (WIDTH,)}
    for block in ("encoder.layer.0", "encoder.layer.1"):
        dense = [f"attention.attention.{part}" for part in ("query", "key", "value")]
        for name in (*dense, "attention.output.dense", "mlp.fc1", "mlp.fc2"):
            layers[f"{block}.{name}"] = (WIDTH, WIDTH)
        for number in (1, 2):
            layers[f"{block}.norm{number}"] = shapes[f"{block}.layer_scale{number}.lambda1"] = (WIDTH,)
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    arrays = {name: random.normal(0, 0.2, shape).astype(np.float32) for name, shape in shapes.items()}
    save_file(arrays, file := folder / "model.safetensors")
    return {"kind": "dinov2", "size": 28, "folder": str(folder), "sha256": digest(file)}


@pytest.fixture(scope="module", params=KINDS)
def case(request, trained, tiny, tmp_path_factory):
    """Noisy oblong pictures, in which the class is the brightest color."""
    (classes, settings), folder = KINDS[request.param], tmp_path_factory.mktemp(request.param)
    pictures = np.random.default_rng(0).integers(0, 120, (IMAGES, 30, 45, 3), np.uint8)
    for number, pixels in enumerate(pictures):
        pixels[..., number % classes] += 100
        (home := folder / "data" / str(number % classes)).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(home / f"{number}.png")
    ingested = load_source(parse_source({"kind": "images", "path": str(folder / "data"), "size": 20}))
    experiment = Experiment(dataset="data", window={}, model=tiny | settings, train=TRAIN, evaluate={})
    model, dataset, windows = trained(ingested, tiny | settings, TRAIN)
    model.save(folder / "model")
    model = Predictor.load(folder / "model")
    return SimpleNamespace(**locals())


def files_of(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_it_learns_and_predicts_from_files_as_it_was_evaluated(case):
    report = build_report(case.model, case.dataset, case.windows, Evaluate())
    assert report.metrics["test"]["accuracy"] > 0.9
    assert ("learning" in report.plots) == ("fine_tune" in case.settings)
    predicted = Predictor(case.model.card, case.model.members).predict(case.folder / "data")
    scored = report.tables["predictions"]
    assert predicted.probability_1[case.windows.test].tolist() == scored.probability_1.tolist()


def test_the_model_holds_only_what_it_learned_and_its_refit_differs(case):
    scored, final = (each.members["dinov2"].weights for each in (case.model, case.model.final))
    assert len(scored.learned) == (2 + 18 + 2 if "fine_tune" in case.settings else 2)
    assert not any(map(np.array_equal, scored.learned[-4:], final.learned[-4:]))
    assert (case.folder / "model/dinov2.graph.pb").stat().st_size < sum(each.nbytes for each in scored) / 2


def test_the_export_predicts_the_same_from_whole_pictures(case):
    case.model.export(case.folder / "export")
    loaded = tf.saved_model.load(str(case.folder / "export"))
    outputs = loaded.predict({"images": case.pictures})
    predicted = case.model.predict(case.folder / "data")
    numbers = predicted.file.str.extract(r"(\d+)\.png")[0].astype(int)
    expected = predicted.filter(like="probability_")
    np.testing.assert_allclose(outputs["probabilities"].numpy()[numbers], expected, atol=1e-5)


@pytest.mark.parametrize("case", ["frozen"], indirect=True)
def test_the_test_images_do_not_reach_the_scored_model(case, trained, tiny):
    values = case.ingested.values.copy()
    values[case.dataset.parts == Part.TEST] //= 2
    trained(replace(case.ingested, values=values), tiny, TRAIN | {"refit": False})[0].save(
        case.folder / "other"
    )
    for name in ("dinov2.graph.pb", "dinov2.weights.npz"):
        assert files_of(case.folder / "other")[name] == files_of(case.folder / "model")[name]


def test_a_killed_run_resumes_to_the_same_bytes_and_sees_each_image_once(case, monkeypatch, tmp_path):
    seen, save = [], checkpoints._save

    def watched(*arguments):
        if len(seen) == 40 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            raise KeyboardInterrupt
        seen.append(None)
        return views_of(*arguments)

    def save_and_die(run, path):
        save(run, path)
        if run.step == 3 and path.parent.name != "refit":
            raise KeyboardInterrupt

    monkeypatch.setattr(frozen, "THREADS", 1)
    monkeypatch.setattr(frozen, "IMAGES_A_CHECKPOINT", 20)
    monkeypatch.setattr(frozen, "views_of", watched)
    monkeypatch.setattr(checkpoints, "SHORTEST_GAP", 0)
    monkeypatch.setattr(checkpoints, "TIME_SHARE", np.inf)
    monkeypatch.setattr(checkpoints, "_save", save_and_die)
    arguments = case.dataset, case.windows, case.experiment, {}, tmp_path / "checkpoints"
    with pytest.raises(KeyboardInterrupt):
        learn(*arguments)
    seen.clear()
    if "fine_tune" in case.settings:
        with pytest.raises(KeyboardInterrupt):
            learn(*arguments)
    learn(*arguments).save(tmp_path / "model")
    assert len(seen) == IMAGES - 40
    assert files_of(tmp_path / "model") == files_of(case.folder / "model")


@pytest.mark.parametrize("case", ["tuned"], indirect=True)
def test_another_number_of_cores_gives_the_same_bytes(case, tmp_path):
    script = (
        "import pathlib, pickle, sys; from tensorrail import process; process.claim();"
        "from tensorrail.models.learning import learn;"
        "learn(*pickle.load(sys.stdin.buffer), {}).save(pathlib.Path(sys.argv[1]))"
    )
    threads = dict.fromkeys(["TENSORRAIL_THREADS", "OMP_NUM_THREADS"], "1" if frozen.THREADS > 1 else "2")
    arguments = pickle.dumps((case.dataset, case.windows, case.experiment))
    command = [sys.executable, "-c", script, tmp_path / "model"]
    subprocess.run(command, input=arguments, env=os.environ | threads, check=True)
    assert files_of(tmp_path / "model") == files_of(case.folder / "model")


@pytest.mark.parametrize("case", ["frozen"], indirect=True)
def test_too_many_blocks_or_other_weights_are_refused(case, trained, tiny, tmp_path):
    with pytest.raises(UserError, match="has 2 blocks, found 3"):
        trained(case.ingested, tiny | {"fine_tune": 3}, TRAIN)
    save_file({"other": np.zeros(1)}, file := tmp_path / "model.safetensors")
    with pytest.raises(UserError, match="not those of DINOv2"):
        trained(case.ingested, tiny | {"folder": str(tmp_path), "sha256": digest(file)}, TRAIN)


@pytest.mark.parametrize("codes", [[0, 2], [0, 0, 0, 2], [0, 0, 2, 2, 2, 3]])
def test_the_head_takes_classes_with_one_image_or_none(codes):
    features = 5 + np.eye(4, dtype=np.float32)[codes]
    kernel, bias = fit_head(features[:, None], np.array(codes), 4, seed=1)
    answers = (features @ kernel + bias).argmax(axis=1)
    assert answers[0] == 0
    assert 1 not in answers


@given(st.integers(1, 40), st.booleans(), st.integers(0, 3), st.integers(0, 99))
def test_views_are_large_parts_of_the_image_and_their_mirrors(side, flips, crops, seed):
    image = np.arange(side**2).reshape(side, side, 1)
    views = views_of(image, flips, crops, np.random.default_rng(seed))
    assert views[0] is image
    assert len(views) == (1 + crops) * (1 + flips)
    assert all(min(view.shape[:2]) >= 0.6 * side for view in views)
    for view, mirror in zip(views, views[1 + crops :], strict=False):
        np.testing.assert_array_equal(np.fliplr(view), mirror)


def kinds_for(shape, pretrained=True):
    dataset = image_dataset(np.broadcast_to(np.uint8(0), shape), np.arange(shape[0]) % 2, np.zeros(shape[0]))
    _, sections = ImageClassificationDefaults().settings(dataset, None, pretrained)
    return list(Experiment(dataset="data", evaluate={}, **sections).model.by_name())


@pytest.mark.parametrize(
    ("shape", "kinds"),
    [
        ((300, 224, 224, 3), ["dinov2"]),
        ((9000, 168, 168, 1), ["dinov2"]),
        ((9000, 32, 32, 3), ["dinov2", "convolutional"]),
        ((300, 28, 28, 1), ["dinov2", "convolutional"]),
        ((9000, 28, 28, 1), ["convolutional"]),
        ((300, 8, 8, 3), ["convolutional"]),
    ],
)
def test_the_defaults_follow_the_size_and_number_of_images(shape, kinds, monkeypatch):
    monkeypatch.setattr(weights, "locate", lambda _: None)
    assert (kinds_for(shape), kinds_for(shape, pretrained=False)) == (kinds, ["convolutional"])


def test_without_the_hub_add_says_so_and_keeps_photographs_small(monkeypatch, tmp_path, capsys):
    def offline(_):
        raise DownloadError

    Image.new("RGB", (400, 300)).save(tmp_path / "1.png")
    monkeypatch.setattr(weights, "locate", lambda _: None)
    assert [images_block(tmp_path, Namespace(pretrained=each))["size"] for each in (True, False)] == [224, 64]
    monkeypatch.setattr(weights, "locate", offline)
    assert images_block(tmp_path, Namespace(pretrained=True))["size"] == 64
    assert kinds_for((300, 64, 64, 3)) == ["convolutional"]
    assert "Left out DINOv2" in capsys.readouterr().out
