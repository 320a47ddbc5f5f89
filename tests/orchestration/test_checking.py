import shutil
from pathlib import Path

import pytest

from tensorrail.errors import UserError
from tensorrail.orchestration.checking import check_settings

PARAMS = Path(__file__).with_name("toy") / "params.yaml"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("steps: 2", "steps: many", "experiments.large.train.steps: should be"),
        ("large:\n    dataset: sales", "large:\n    dataset: sale", "did you mean 'sales'"),
        (
            "{steps: 2}",
            "{steps: 2}\n    learning_rate: 0.1",
            "experiments.large: unknown key 'learning_rate'",
        ),
        ("datasets:", "datasets:\n  unused: {}", "datasets.unused.source: is missing"),
    ],
)
def test_a_mistake_stops_only_a_run_that_includes_its_block(tmp_path, old, new, message):
    (tmp_path / "params.yaml").write_text(PARAMS.read_text().replace(old, new))
    with pytest.raises(UserError, match=message):
        check_settings(tmp_path, [])
    assert check_settings(tmp_path, ["small", "small"]) == ["small"]


def test_a_comma_in_a_number_stops_every_run_as_dvc_would_crash_on_it(tmp_path):
    (tmp_path / "params.yaml").write_text(PARAMS.read_text().replace("steps: 2", "steps: 10,000"))
    with pytest.raises(UserError, match=r"experiments\.large\.train: .* without commas"):
        check_settings(tmp_path, ["small"])


def test_the_dataset_of_a_named_experiment_is_checked(tmp_path):
    (tmp_path / "params.yaml").write_text(PARAMS.read_text().replace("split: {}", "split: {tset: 1}"))
    with pytest.raises(UserError, match="unknown key 'tset'"):
        check_settings(tmp_path, ["small"])


def test_no_name_means_all_and_an_unknown_one_is_refused(tmp_path):
    shutil.copy(PARAMS, tmp_path)
    assert check_settings(tmp_path, []) == ["small", "large"]
    with pytest.raises(UserError, match="no experiment is named 'smal'; did you mean 'small'"):
        check_settings(tmp_path, ["smal"])
