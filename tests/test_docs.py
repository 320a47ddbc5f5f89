"""The manual against the code."""

import re
import shlex
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from tensorrail.cli.main import _parser
from tensorrail.settings import reference
from tensorrail.settings.experiment import load_params, parse_experiment
from tensorrail.settings.params import read_params

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
OTHER_TEXTS = [ROOT / "CHANGELOG.md", ROOT / "tensorrail/workspace/readme.md"]
FENCED = re.compile(r"```.*?```", re.DOTALL)


def test_the_settings_page_is_current():
    assert reference.PAGE.read_text(encoding="utf-8") == reference.render(), (
        "python -m tensorrail.settings.reference"
    )


def test_every_classic_setting_can_be_written_in_params_yaml():
    params = read_params(ROOT / "params.yaml")
    (block,) = re.findall(
        r"```yaml\n(linear:.*?)```", (ROOT / "docs/reference/recipes.md").read_text("utf-8"), re.DOTALL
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


def leads_somewhere(link, page):
    """Whether the file exists, with a heading that GitHub would give this anchor."""
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    if not (anchor and target.exists()):
        return target.exists()
    headings = re.findall(r"(?m)^#+ (.*)", FENCED.sub("", target.read_text("utf-8")))
    return anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES + OTHER_TEXTS, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)]+)", FENCED.sub("", page.read_text("utf-8")))
    assert [link for link in links if not leads_somewhere(link, page)] == []


def test_the_readme_links_to_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme] == []


def test_the_pages_that_the_source_names_exist():
    folders = ("tensorrail", "stages", "pipelines", "benchmarks", "tests")
    files = [ROOT / "Makefile", *(file for folder in folders for file in (ROOT / folder).rglob("*.py"))]
    texts = (file.read_text("utf-8") for file in files)
    named = {link for text in texts for link in re.findall(r"docs/[\w/-]+\.md(?:#[\w-]+)?", text)}
    assert named and [link for link in named if not leads_somewhere(link, PAGES[0])] == []


def test_every_command_parses():
    """Those in shell blocks, and those in the text that have an option."""
    texts = [page.read_text("utf-8") for page in PAGES + OTHER_TEXTS]
    blocks = [block for text in texts for block in re.findall(r"```sh\n(.*?)```", text, re.DOTALL)]
    commands = [
        line for block in blocks for line in re.findall(r"(?m)(?:^|&& )tensorrail ([^&|>\n]*)", block)
    ]
    commands += [line for text in texts for line in re.findall(r"`tensorrail (\w[^`]* --[^`]*)`", text)]
    parser = _parser()
    refused = []
    for command in commands:
        try:
            parser.parse_args(shlex.split(command, comments=True))
        except SystemExit:
            refused.append(command)
    assert len(commands) > 40 and refused == []


@pytest.mark.routine
def test_the_member_and_the_metric_of_the_architecture_page_each_take_one_line(built):
    member, metric = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/reference/architecture.md").read_text("utf-8"), re.DOTALL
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
