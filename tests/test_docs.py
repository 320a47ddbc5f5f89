"""The manual against the code."""

import re
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from tensorrail.settings import reference
from tensorrail.settings.experiment import load_params, parse_experiment
from tensorrail.settings.params import read_params

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_settings_page_is_current():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.render(), (
        "python -m tensorrail.settings.reference"
    )


def test_every_classic_setting_can_be_written_in_params_yaml():
    params = read_params(ROOT / "params.yaml")
    (block,) = re.findall(
        r"```yaml\n(linear:.*?)```", (ROOT / "docs/recipes.md").read_text("utf-8"), re.DOTALL
    )
    classics = YAML(typ="safe").load(block)
    assert len(classics) == 10
    for name, train in classics.items():
        params["experiments"][name]["train"] = train
        assert parse_experiment(params, name).train.learning_rate == train["learning_rate"]


def test_the_readme_s_example_is_a_whole_params_file(tmp_path):
    (tmp_path / "params.yaml").write_text(
        re.findall(r"```yaml\n(.*?)```", PAGES[0].read_text("utf-8"), re.DOTALL)[0]
    )
    assert load_params(tmp_path / "params.yaml").experiments


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_member_and_the_metric_of_the_architecture_page_each_take_one_line(built):
    member, metric = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text("utf-8"), re.DOTALL
    )[:2]
    built.become_checkout()
    models, metrics = (
        built.root / "tensorrail/settings/model.py",
        built.root / "tensorrail/evaluation/metrics.py",
    )
    models.write_text(
        re.sub(r"(?m)^AnyMember = (\(\s*)?", lambda line: f"{member}\n{line[0]}Median | ", models.read_text())
    )
    metrics.write_text(metrics.read_text() + metric)
    built.set("experiments.first.model", {"kind": "median"})
    built.set("experiments.first.evaluate", {"metric": "mape"})
    built.run("dvc", "repro", "evaluate@first")
    scores = built.metrics("first")
    assert scores["test"]["mape"] == pytest.approx(scores["baseline"]["mape"], rel=0.05)
    assert 5 < scores["test"]["mape"] < 10
