import pytest

from tensorrail.orchestration.sweeps import config

PARAMS = """\
datasets:
  sine:
    source: {kind: generator, path: stages/generators/sine.py, rows: 300, task: forecasting}
    split: {validation: 50, test: 50}
    normalize: {method: standard}
experiments:
  # The one to tune.
  wave:
    dataset: sine
    window: {length: 10}
    model:
      kind: lstm  # Small.
      units: [30, 30]
    train: {learning_rate: 6e-4, steps: 40, seed: 7}
    evaluate: {}
"""


@pytest.fixture
def params(tmp_path, monkeypatch):
    """A params.yaml that sweeps are read from and winners are written to."""
    path = tmp_path / "params.yaml"
    path.write_text(PARAMS)
    (tmp_path / "dvc.yaml").touch()
    (tmp_path / "stages").mkdir()
    monkeypatch.chdir(tmp_path)
    return path


@pytest.fixture
def configured(params):
    return lambda *settings, **options: config.configure_sweep("wave", settings, **options)
