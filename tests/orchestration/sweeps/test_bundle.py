from dataclasses import replace

import pytest

from tensorrail.errors import UserError
from tensorrail.orchestration.sweeps import bundle
from tensorrail.orchestration.sweeps.journal import Journal
from tensorrail.orchestration.sweeps.space import Choices

DATA = "data/normalized/sine/values.npy"
DECIDING = [DATA, "site/tensorrail/models/fit.py", "custom/one.py", "custom/two.py", "custom/layers.py"]
OTHERS = ["site/tensorrail/fit.pyc", "data/normalized/other/values.npy", "custom/unused.py", "stages/a.py"]


@pytest.fixture
def pack(configured, tmp_path, monkeypatch):
    """Packs a sweep over two losses of the user's, which both import a third file."""
    for name in DECIDING + OTHERS:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("import layers")
    monkeypatch.setattr(bundle, "LIBRARY", tmp_path / "site/tensorrail")
    space = {"train.loss": Choices(["custom/one.py", "custom/two.py"])}
    config = replace(configured("train.steps=1"), space=space)
    return lambda: bundle.pack(config)


@pytest.mark.parametrize("name", DECIDING + OTHERS)
def test_trials_are_forgotten_when_their_code_or_data_change(pack, tmp_path, name):
    def journal():
        return Journal(tmp_path / "journal", pack().fingerprint())

    journal().write({"steps": 1}, 0.5)
    (tmp_path / name).write_text("new")
    assert journal().read({"steps": 1}) == (None if name in DECIDING else 0.5)


def test_too_much_data_is_refused(pack, tmp_path):
    with (tmp_path / DATA).open("w") as file:
        file.truncate(bundle.MAX_BYTES + 1)
    with pytest.raises(UserError, match=r"at most 1.5 GiB"):
        pack()
