"""Dates, free text and many categories, from `add`'s settings to an export."""

from argparse import Namespace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tensorrail.cli.adding.table import table_block
from tensorrail.data.reading.table import read_table
from tensorrail.data.sources.load import load_source
from tensorrail.errors import UserError
from tensorrail.models.backend import tf
from tensorrail.settings.evaluate import Evaluate
from tensorrail.settings.params import parse_source
from tensorrail.settings.reading import Reading
from tensorrail.tasks.report import build_report
from tensorrail.tasks.tables.dates import date_parts
from tensorrail.tasks.tables.ngrams import ngrams


@given(st.datetimes(pd.Timestamp("1800-01-01").to_pydatetime(), pd.Timestamp("2299-12-31").to_pydatetime()))
def test_a_dates_parts_are_the_calendars(moment):
    moment = pd.Timestamp(moment).floor("h")
    parts = date_parts(tf.constant([[moment.timestamp()], [np.nan]], tf.float64)).numpy()
    assert parts[0] * [24, 6, 30, 11] == pytest.approx(
        [moment.hour, moment.weekday(), moment.day - 1, moment.month - 1]
    )
    assert np.isnan(parts[1]).all()


def test_ngrams_ignore_case_and_spacing_and_never_span_two_rows():
    texts = ["Wonderful, ÉTÉ", "", " wonderful ,\u00a0été ", "很好", "call 0871", "wonders call 0999"]
    rows, hashes = (part.numpy() for part in ngrams(tf.constant(texts)))
    found = [set(hashes[rows == row]) for row in range(len(texts))]
    assert found[0] == found[2] and [len(each) for each in found[:4]] == [8, 0, 8, 5]
    assert len(found[0] & found[5]) == 1  # The stem.
    assert len(found[4] & found[5]) == 3  # The word, its stem and the number's shape.


@pytest.fixture(scope="module")
def orders(trained, tmp_path_factory):
    """The amount follows from a word, the weekend and the shop, and its noise grows with it."""
    random, rows, path = np.random.default_rng(0), 5000, tmp_path_factory.mktemp("orders") / "orders.csv"
    notes = random.choice([f"word{letter}{other}" for letter in "abcdef" for other in "abcdef"], (rows, 5))
    notes[(urgent := random.random(rows) < 0.3), 2] = "URGENT!"
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(900, size=rows), "D")
    shops = random.integers(400, size=rows)
    mean = np.exp(3 + urgent + 0.7 * (days.day_of_week > 4) + random.normal(0, 0.4, 400)[shops])
    frame = pd.DataFrame(
        {"note": list(map(" ".join, notes)), "day": days, "shop": [f"shop {each}" for each in shops]}
    )
    frame = frame.assign(noise=random.normal(size=rows), amount=mean * random.gamma(25, 1 / 25, rows))
    frame.loc[:20, ["note", "day"]] = None
    frame.to_csv(path, index=False)
    options = Namespace(**dict.fromkeys(["features", "group", "text", "task", "time", "id"]))
    block = table_block(read_table(path, Reading()).frame, "amount", list(frame), options)
    ingested = load_source(parse_source({"kind": "table", "path": str(path)} | block | {"group": False}))
    model, dataset, windows = trained(
        ingested, {"kind": "trees", "depth": 3, "shrinkage": 0.2}, {"folds": 3, "refit": True}
    )
    report = build_report(model, dataset, windows, Evaluate())
    return SimpleNamespace(**locals())


def test_add_finds_the_dates_and_the_text(orders):
    assert (orders.block["dates"], orders.block["text"]) == (["day"], ["note"])
    assert len(next(each for each in orders.model.schema.inputs if each.name == "shop").categories) > 350


def test_each_is_learned_from_and_ranked_by_its_own_name(orders):
    assert orders.report.metrics["test"]["r2"] > 0.75
    importance = orders.report.tables["importance"].set_index("column").rmse_increase
    assert importance.index[-1] == "noise" and abs(importance["noise"]) < 0.05 * importance.iloc[2]


def test_a_skewed_target_keeps_its_total_and_its_intervals_hold_at_every_size(orders):
    table, scores = orders.report.tables["predictions"], orders.report.metrics["test"]
    assert table.prediction.sum() == pytest.approx(table.actual.sum(), rel=0.03)
    assert scores["coverage_80"] == pytest.approx(0.82, abs=0.06) and scores["coverage_95"] == pytest.approx(
        0.96, abs=0.03
    )
    inside = table.actual.between(table.lower_80, table.upper_80).groupby(pd.qcut(table.prediction, 3))
    assert inside.mean().between(0.72, 0.9).all()


def test_an_export_takes_text_and_seconds(orders):
    rows = orders.frame[15:55].reset_index(drop=True)
    expected = orders.model.predict(rows)
    orders.model.export(folder := orders.path.parent / "export")
    seconds = (rows.day - pd.Timestamp(0)).dt.total_seconds()
    inputs = {name: tf.constant(cells.tolist()) for name, cells in rows[["note", "shop"]].fillna("").items()}
    exported = tf.saved_model.load(str(folder))
    found = exported.predict(inputs | {"day": tf.constant(seconds), "noise": tf.constant(rows.noise)})
    pd.testing.assert_frame_equal(pd.DataFrame(found)[list(expected)], expected)


def test_a_cell_that_is_no_date_is_named(orders, tmp_path):
    (tmp_path / "new.csv").write_text("note,day,shop,noise\nhello,2021-03-04,shop 1,0\nhello,soon,shop 2,0\n")
    with pytest.raises(UserError, match=r"line 3.*'soon'"):
        orders.model.predict(tmp_path / "new.csv")


def test_a_plain_network_takes_them_too(orders, trained):
    train = {"steps": 200, "batch_size": 64, "learning_rate": 0.03}
    model, dataset, windows = trained(orders.ingested, {"kind": "linear"}, train)
    errors = model.answer_cases(dataset, windows.test) - dataset.targets[windows.test]
    assert errors.var() < 0.55 * dataset.targets.var()
