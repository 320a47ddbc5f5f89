import struct
import tracemalloc
import weakref
from argparse import Namespace

import numpy as np
import pytest
from PIL import Image, JpegImagePlugin, PngImagePlugin

from tensorrail.cli.adding.source import choose_source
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
    assert notes == [
        "Skipped files that are not PNG, JPEG, WebP, BMP, GIF, PGM or PPM: 1, such as notes.txt."
    ]


@pytest.mark.parametrize("suffix", ["webp", "bmp", "gif", "pgm", "PPM"])
def test_a_folder_may_hold_any_format_that_predict_reads(tmp_path, suffix):
    for name, shade in (("dark", 0), ("light", 255)):
        (tmp_path / name).mkdir()
        Image.new("L", (8, 8), shade).save(tmp_path / name / f"1.{suffix}")
    dataset = load_source(ImageSource(kind="images", path=str(tmp_path), size=4, color=False))
    assert [np.unique(image).tolist() for image in dataset.values] == [[0], [255]]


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


@pytest.mark.parametrize(("folders", "parts"), [("train val", [0, 2]), ("test train valid", [2, 0, 1])])
def test_a_validation_folder_is_held_out(tmp_path, folders, parts):
    names = [f"{folder}/cat/1.png" for folder in folders.split()]
    dataset, _ = load(tmp_path, dict.fromkeys(names, Image.new("L", (8, 8))))
    assert dataset.parts.tolist() == parts
    assert dataset.keys(np.arange(len(names)))["file"].tolist() == names


def test_16_bit_images_keep_the_range_that_they_use(tmp_path):
    images = {f"cell/{level}.png": Image.new("I;16", (8, 8), level) for level in (3000, 3128, 3255)}
    dataset, _ = load(tmp_path, images, color=False)
    assert (dataset.values[:, 0, 0, 0].tolist(), dataset.schema.pixel_range) == ([0, 128, 255], (3000, 3255))


def test_a_linked_folder_is_included_and_a_loop_is_not(tmp_path):
    load(tmp_path / "elsewhere", {"dog/1.png": Image.new("L", (8, 8))})
    (tmp_path / "pets/cat").mkdir(parents=True)
    (tmp_path / "pets/dog").symlink_to(tmp_path / "elsewhere/dog")
    (tmp_path / "pets/cat/loop").symlink_to(tmp_path / "pets")
    assert load(tmp_path / "pets", {"cat/2.png": Image.new("L", (8, 8))})[0].targets.tolist() == [0, 1]


def test_a_photograph_with_a_faulty_exif_block_is_turned_upright(tmp_path):
    # Orientation 3 is upside down. The resolution, which should be a fraction, is text.
    entries = struct.pack("<HHIHH", 0x0112, 3, 1, 3, 0) + struct.pack("<HHI4s", 0x011A, 2, 3, b"72")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + entries + bytes(4)
    (tmp_path / "cat").mkdir()
    Image.linear_gradient("L").save(tmp_path / "cat/1.jpg", exif=exif)
    pixels = load(tmp_path, {}, color=False)[0].values[0]
    assert pixels[0].min() > 200 > 50 > pixels[-1].max()


def test_an_oversized_text_block_is_one_line_that_names_the_file(tmp_path):
    (text := PngImagePlugin.PngInfo()).add_itxt("XML:com.adobe.xmp", " " * 2**21, zip=True)
    (tmp_path / "cat").mkdir()
    Image.new("L", (8, 8)).save(tmp_path / "cat/1.png", pnginfo=text)
    with pytest.raises(UserError, match=r"1\.png cannot be read"):
        load(tmp_path, {})


def test_adding_large_photos_takes_the_memory_of_one_for_each_thread(tmp_path, monkeypatch):
    decode, decoded, held, widths = JpegImagePlugin.JpegImageFile.load, {}, [], []

    def watched(image):
        decoded[id(image)] = weakref.ref(image)
        held.append(sum(each() is not None for each in decoded.values()))
        widths.append(image.width)
        return decode(image)

    def peak_bytes(count):
        (folder := tmp_path / str(count) / "cats").mkdir(parents=True)
        for number in range(count):
            Image.new("RGB", (1600, 1200), (number, 0, 200)).save(folder / f"{number}.jpg")
        widths.clear()
        source = ImageSource(**choose_source(folder.parent, Namespace(pretrained=False)))
        assert max(widths) == 200  # A glance is enough to choose the settings.
        tracemalloc.start()  # It sees NumPy's arrays, but not Pillow's pixels.
        try:
            assert load_source(source).values.shape == (count, 64, 64, 3)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    monkeypatch.setattr("tensorrail.process.cores", lambda: 1)
    monkeypatch.setattr(JpegImagePlugin.JpegImageFile, "load", watched)
    few, many = peak_bytes(2), peak_bytes(10)
    assert many < few + 1600 * 1200 * 3
    assert max(held) <= 2  # One photo is let go as the next is read.
