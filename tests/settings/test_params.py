import copy
from pathlib import Path

import pytest

from tensorrail.errors import UserError
from tensorrail.settings.experiment import load_params, parse_experiment
from tensorrail.settings.params import check_name, parse_dataset, read_params

SHIPPED = Path(__file__).parents[2] / "params.yaml"


def edited(key, value):
    params = section = copy.deepcopy(read_params(SHIPPED))
    *parents, last = key.split(".")
    for parent in parents:
        section = section[parent]
    section[last] = value
    return params


def test_the_shipped_settings_are_valid_and_exponents_are_numbers():
    assert load_params(SHIPPED).experiments["stock_lstm"].train.learning_rate < 1


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        (
            "train.learning_rat",
            0.1,
            "stock_lstm.train: unknown key 'learning_rat'; did you mean 'learning_rate'?",
        ),
        ("train.steps", "many", "stock_lstm.train.steps: should be a valid integer, found 'many'"),
        ("train.decay", 0.5, "stock_lstm.train: decay has no effect without schedule: exponential"),
        ("train.epochs", 2, "stock_lstm.train: give either steps or epochs"),
        ("model.kind", "LSTN", "stock_lstm.model: unknown kind 'LSTN'; did you mean 'lstm'?"),
        ("model.units", [10, 0], "stock_lstm.model.units.1: should be greater than 0, found 0"),
        ("model.units", [10**6], "stock_lstm.model.units.0: should be less than or equal to 16384"),
        ("model", {"kind": "linear"}, "every_step needs an rnn, gru or lstm, found linear"),
        ("window.season", 20, "length (20) must be more than season (20)"),
        ("evaluate", None, "stock_lstm.evaluate: should be a mapping (an empty one is {}), found None"),
        ("dataset", "stok", "no dataset is named 'stok'; did you mean 'stock'?"),
    ],
)
def test_a_mistake_is_one_line_that_names_its_key(key, value, message):
    with pytest.raises(UserError) as error:
        parse_experiment(edited(f"experiments.stock_lstm.{key}", value), "stock_lstm")
    assert message in str(error.value)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("path", ["/data/prices.csv", "../prices.csv", "~/prices.csv"])
def test_data_outside_the_workspace_is_refused(path):
    with pytest.raises(UserError, match="outside the workspace"):
        parse_dataset(edited("datasets.stock.source.path", path), "stock")


@pytest.mark.parametrize("name", [7, "7", "a.b", "a@b", "a b", "-a", "a/b", "", "a\n"])
def test_bad_names_are_refused(name):
    with pytest.raises(UserError, match="bad name"):
        check_name(name)
