import pytest

from tensorrail.errors import UserError
from tensorrail.orchestration.sweeps import parcel
from tensorrail.orchestration.sweeps.journal import Journal

DECIDING = ["tensorrail/models/training/fit.py", "data/normalized/line/values.npy"]
OTHERS = ["stages/__pycache__/fit.pyc", "data/normalized/other/values.npy", "params.yaml"]


@pytest.fixture
def root(tmp_path, monkeypatch):
    for name in DECIDING + OTHERS:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("old")
    monkeypatch.setattr(parcel, "ROOT", tmp_path)
    return tmp_path


@pytest.mark.parametrize("name", DECIDING + OTHERS)
def test_trials_are_forgotten_when_their_code_or_data_change(root, name):
    def journal():
        return Journal(root / "journal", parcel.pack("line").fingerprint())

    journal().write({"steps": 1}, 0.5)
    (root / name).write_text("new")
    assert journal().read({"steps": 1}) == (None if name in DECIDING else 0.5)


def test_too_much_data_is_refused(root):
    with (root / DECIDING[1]).open("w") as file:
        file.truncate(parcel.MAX_BYTES)
    with pytest.raises(UserError, match=r"at most 1.5 GiB"):
        parcel.pack("line")
