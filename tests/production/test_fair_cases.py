"""Two models on the same cases, through changes of the data, the split, the columns and the horizon."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tensorrail.data.sources.columns import table_dataset
from tensorrail.data.sources.load import load_source
from tensorrail.data.storage.dataset import Part
from tensorrail.models.learning import learn
from tensorrail.production.contenders import Contender
from tensorrail.production.fair_cases import NoFairCases
from tensorrail.production.head_to_head import head_to_head
from tensorrail.production.seen import FITTED, Seen
from tensorrail.production.standing import first_falls_short
from tensorrail.settings.dataset import Normalize, Split
from tensorrail.settings.experiment import Experiment
from tensorrail.settings.params import parse_source
from tensorrail.tasks.cases import list_cases
from tensorrail.tasks.preparation import prepare, split_rows

RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame({"a": RANDOM.normal(size=600), "b": RANDOM.normal(size=600)}).round(4)
TABLE["kind"] = RANDOM.choice(["p", "q"], 600)
TABLE["y"] = (TABLE.a + TABLE.b + (TABLE.kind == "p") + RANDOM.normal(0, 0.3, 600)).round(4)
SALES = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=400), "heat": RANDOM.normal(size=400)})
SALES["y"] = 50 + 9 * np.sin(np.arange(400) * 2 * np.pi / 7) + RANDOM.normal(size=400)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Builds a linear model in this process, from a frame or a folder of images."""

    def build(label, data, split=None, window=None, train=None, evaluate=None, **source):
        if isinstance(path := data, pd.DataFrame):
            data.to_csv(path := tmp_path_factory.mktemp("data") / "data.csv", index=False)
            source = {"kind": "table", "target": "y"} | source
        settings = parse_source(source | {"path": "data"}).model_copy(update={"path": str(path)})
        dataset = prepare(load_source(settings, lambda line: None), Split(**split or {}), Normalize())
        experiment = Experiment(
            dataset="data",
            window=window or {},
            model={"kind": "linear"},
            train={"learning_rate": 0.05, "steps": 100} | (train or {}),
            evaluate=evaluate or {},
        )
        windows = list_cases(dataset, experiment.window)
        data = SimpleNamespace(
            dataset=dataset, windows=windows, source=path, metric=experiment.evaluate.metric
        )
        built = Contender(label, label, label, path, data)
        vars(built)["predictor"] = learn(dataset, windows, experiment, {})
        return built

    return build


@pytest.fixture(scope="module")
def old(model):
    return model("old", TABLE[:400], train={"refit": True})


def scored_rmse(one, frame):
    """Of the members that were not refitted, by way of `predict`."""
    from tensorrail.tasks.prediction import predict

    return np.sqrt(np.mean((predict(one.predictor, frame, None, True, {}).prediction - frame.y) ** 2))


def test_a_model_with_fewer_columns_and_more_rows_is_set_against_the_members_that_saw_no_test_row(model, old):
    new = model("new", TABLE, features=["b"])
    result = head_to_head(new, old, [old, new])
    found, test = result.difference, TABLE.iloc[new.build.windows.test]
    assert (result.data, result.cases) == ("new", len(test))
    assert (found.first, found.second) == pytest.approx((scored_rmse(new, test), scored_rmse(old, test)))
    assert first_falls_short(found)
    assert head_to_head(old, new, [new, old]).difference.interval == pytest.approx(
        [-x for x in found.interval[::-1]]
    )


def test_rows_that_changed_sides_are_left_out_even_if_the_file_gained_a_column(model, old):
    new = model("new", TABLE.assign(extra=TABLE.a.abs()))
    fitted = np.flatnonzero(np.isin(old.build.dataset.parts, FITTED))
    fair = np.setdiff1d(new.build.windows.test, fitted)
    result = head_to_head(new, old, [new])
    assert result.cases == len(fair) < result.tested
    assert result.difference.second == pytest.approx(scored_rmse(old, TABLE.iloc[fair]))


@pytest.mark.parametrize(
    ("frame", "source", "cause"),
    [
        (TABLE, {"target": "a"}, "predict different columns, 'y' and 'a'"),
        (TABLE.drop(columns="kind"), {}, "old can't answer for the data of new: .*'kind'"),
    ],
)
def test_it_says_why_no_fair_cases_exist(model, old, frame, source, cause):
    new = model("new", frame, **source)
    with pytest.raises(NoFairCases, match=cause):
        head_to_head(new, old, [new])


def test_a_model_that_saw_every_test_case_cannot_be_compared(model, old):
    new = model("new", TABLE[:400][old.build.dataset.parts == Part.TRAIN], split={"seed": 5})
    with pytest.raises(NoFairCases, match="every test case of new was used to fit old"):
        head_to_head(new, old, [new])


def test_classes_are_matched_by_name_and_each_model_keeps_its_threshold(model):
    three = TABLE.assign(y=np.select([TABLE.y < -1, TABLE.y < 1], ["few", "some"], "many"))
    two = model("two", three[three.y != "few"], evaluate={"threshold": 0.9})
    new = model("new", three, evaluate={"metric": "accuracy"})
    test = three.iloc[new.build.windows.test]
    expected = [(one.predictor.predict(test, force=True).prediction == test.y).mean() for one in (new, two)]
    result = head_to_head(new, two, [new])
    assert result.cases == len(test)
    assert [result.difference.first, result.difference.second] == pytest.approx(expected)


def test_forecasts_are_compared_after_both_trainings_over_the_shorter_horizon(model):
    series = {"kind": "series", "time": "day"}
    early = model(
        "early",
        SALES[:394],
        split={"test": 12},
        window={"length": 14, "horizon": 3},
        features=["heat"],
        **series,
    )
    late = model("late", SALES, split={"test": 12}, window={"length": 21, "horizon": 5}, **series)
    result, origins = head_to_head(late, early, [late]), late.build.windows.test
    assert (result.steps, result.cases) == (3, len(origins))
    errors = [
        early.predictor.predict(SALES[: origin + 1], force=True).forecast.to_numpy()
        - SALES.y[origin + 1 :][:3]
        for origin in origins
    ]
    assert result.difference.second == pytest.approx(np.abs(errors).mean())
    first_unseen = np.flatnonzero(late.build.dataset.parts == Part.TEST)[0]
    assert head_to_head(late, early, [early]).cases == (early.build.windows.test + 1 >= first_unseen).sum()


def test_images_are_read_again_at_the_other_model_s_size(model, tmp_path):
    random = np.random.default_rng(0)
    for number in range(80):
        (folder := tmp_path / f"class{number % 2}").mkdir(exist_ok=True)
        pixels = random.integers(0, 200, (8, 8)) + 20 * (number % 2)
        Image.fromarray(pixels.astype(np.uint8)).save(folder / f"{number}.png")
    small, large = (
        model(str(size), tmp_path, kind="images", size=size, evaluate={"metric": "log_loss"})
        for size in (4, 8)
    )
    own, lent = (head_to_head(small, large, [host]) for host in (small, large))
    assert own.cases == lent.cases == len(small.build.windows.test)
    assert own.difference == lent.difference


@given(st.integers(0, 99), st.integers(0, 99), st.sampled_from([3, 10**9]), st.integers(60, 200))
def test_as_many_rows_count_as_seen_as_were_fitted_on(first_seed, second_seed, values, rows):
    """With three values a column, equal rows are different cases."""
    cells = np.random.default_rng(first_seed).integers(values, size=(200, 2)).astype(float)

    def split(count, seed):
        dataset = table_dataset(
            {"a": cells[:count, 0], "b": cells[:count, 1]}, np.zeros(count), "regression", "y"
        )
        return split_rows(dataset, Split(seed=seed))

    earlier, later = split(rows, first_seed), split(200, second_seed)
    seen = Seen.of(earlier).among(later, np.arange(200))
    assert seen.tolist() == [*np.isin(earlier.parts, FITTED), *[False] * (200 - rows)]
