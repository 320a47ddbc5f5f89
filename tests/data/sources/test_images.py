import numpy as np
import pytest
from PIL import Image

from tensorrail.data.sources.load import load_source
from tensorrail.errors import UserError
from tensorrail.settings.dataset import ImageSource


def load(folder, images, **settings):
    for name, image in images.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        image.save(folder / name)
    notes = []
    return load_source(ImageSource(kind="images", path=str(folder), size=8, **settings), notes.append), notes


def test_any_size_and_mode_gives_the_picture_that_a_viewer_shows(tmp_path):
    (tmp_path / "notes.txt").write_text("")
    (tmp_path / ".DS_Store").write_text("")
    dataset, notes = load(
        tmp_path,
        {
            "灰 色/a.png": Image.new("L", (5, 9), 128),
            "灰 色/b.JPG": Image.new("RGB", (40, 20), (128, 128, 128)),
            "灰 色/c.png": Image.new("I;16", (8, 8), 128 * 257),
            "灰 色/d.png": Image.new("L", (8, 8), 128).convert("P"),
            "clear/e.png": Image.new("RGBA", (3, 3), (0, 0, 0, 0)),
        },
    )
    assert dataset.schema.classes == ["clear", "灰 色"]
    assert [np.unique(image).tolist() for image in dataset.values] == [[255], [128], [128], [128], [128]]
    assert notes == ["Skipped files that are not PNG or JPEG: 1, such as notes.txt."]


def test_train_and_test_folders_are_kept_apart(tmp_path):
    names = ["test/cat/1.png", "train/cat/2.png", "train/dog/3.png"]
    dataset, _ = load(tmp_path, dict.fromkeys(names, Image.new("L", (8, 8))), color=False)
    assert (dataset.parts.tolist(), dataset.schema.classes) == ([2, 0, 0], ["cat", "dog"])


def test_a_damaged_or_misplaced_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"loose\.png is in no class"):
        load(tmp_path / "one", {"loose.png": Image.new("L", (8, 8))})
    (tmp_path / "two/cat").mkdir(parents=True)
    (tmp_path / "two/cat/bad.png").write_text("not a picture")
    with pytest.raises(UserError, match=r"bad\.png cannot be read"):
        load(tmp_path / "two", {})
