from configparser import ConfigParser

from ruamel.yaml import YAML

from tensorrail.workspace.template import DVC_CONFIG, installed_root, workspace_files, write_files


def test_all_code_and_docs_are_shipped():
    root = installed_root()
    paths = [path for folder in ("stages", "pipelines", "docs") for path in (root / folder).rglob("[!.]*")]
    names = {path.relative_to(root).as_posix() for path in paths if path.is_file() and path.suffix != ".pyc"}
    assert names - workspace_files(root).keys() == set()


def test_a_workspace_gets_the_dvc_settings_of_the_checkout():
    shipped, own = ConfigParser(), ConfigParser()
    shipped.read_string(DVC_CONFIG.decode())
    own.read(installed_root() / ".dvc/config")
    assert shipped["core"]["analytics"] == shipped["core"]["check_update"] == "false"
    assert dict(shipped["parsing"]) == dict(own["parsing"])
    assert shipped["core"].items() <= own["core"].items()


def test_nothing_of_the_users_is_shipped(template):
    before = workspace_files(template)
    private = ["data/raw/pay.csv", "models/pay/card.json", ".env", "stages/.env", ".dvc/config.local"]
    write_files(template, dict.fromkeys([*private, ".dvc/config", ".dvc/cache/files/md5/00"], b"secret"))
    params = YAML().load(template / "params.yaml")
    params["datasets"]["pay"] = {"source": {"path": "data/raw/pay.csv", "target": "secret"}}
    params["experiments"]["pay"] = {"dataset": "pay"}
    YAML().dump(params, template / "params.yaml")

    after = workspace_files(template)
    assert YAML().load(after.pop("params.yaml")) == YAML().load(before.pop("params.yaml"))
    assert after == before
