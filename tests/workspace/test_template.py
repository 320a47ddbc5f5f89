from configparser import ConfigParser

from ruamel.yaml import YAML

from tensorrail.workspace.installed import template_root
from tensorrail.workspace.template import DVC_CONFIG, template_files, workspace_files, write_files


def test_all_scripts_and_flows_are_shipped():
    root = template_root()
    paths = [path for folder in ("stages", "pipelines") for path in (root / folder).rglob("[!.]*")]
    names = {path.relative_to(root).as_posix() for path in paths if path.is_file() and path.suffix != ".pyc"}
    assert names - workspace_files(root).keys() == set()


def test_an_empty_workspace_is_thin():
    names = workspace_files(template_root(), recipes=False)
    assert len([name for name in names if name.endswith(".py")]) <= 20
    folders = {name.split("/")[0] for name in names if "/" in name}
    assert folders == {".dvc", "custom", "pipelines", "stages"}


def test_every_recipe_is_shipped_and_every_stage_but_the_checkouts_own(template):
    root, yaml = template_root(), YAML(typ="safe")
    assert (template / "params.yaml").read_bytes() == (root / "params.yaml").read_bytes()
    stages = yaml.load(root / "dvc.yaml")["stages"]
    del stages["library"]
    assert yaml.load(template / "dvc.yaml") == {"stages": stages}
    assert "checkout" not in (template / "dvc.yaml").read_text()
    assert template_files(template) == template_files(root)  # A wheel may be built from an sdist.


def test_a_workspace_gets_the_dvc_settings_of_the_checkout():
    shipped, own = ConfigParser(), ConfigParser()
    shipped.read_string(DVC_CONFIG.decode())
    own.read(template_root() / ".dvc/config")
    assert shipped["core"]["analytics"] == shipped["core"]["check_update"] == "false"
    assert dict(shipped["parsing"]) == dict(own["parsing"])
    assert shipped["core"].items() <= own["core"].items()


def test_nothing_of_the_users_is_shipped(template):
    before = workspace_files(template)
    private = ["data/raw/pay.csv", "models/pay/card.json", ".env", "stages/.env", ".dvc/config.local"]
    private += ["custom/pay.py", "stages/generators/pay.py"]
    write_files(template, dict.fromkeys([*private, ".dvc/config", ".dvc/cache/files/md5/00"], b"secret"))
    params = YAML().load(template / "params.yaml")
    params["datasets"]["pay"] = {"source": {"path": "data/raw/pay.csv", "target": "secret"}}
    params["experiments"]["pay"] = {"dataset": "pay"}
    params["datasets"]["made_up"] = {"source": {"path": "stages/generators/pay.py"}}
    params["experiments"]["own"] = {"dataset": "line", "model": {"kind": "python", "path": "custom/pay.py"}}
    YAML().dump(params, template / "params.yaml")

    after = workspace_files(template)
    assert YAML().load(after.pop("params.yaml")) == YAML().load(before.pop("params.yaml"))
    assert after == before
