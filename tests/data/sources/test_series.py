import numpy as np
import pandas as pd
import pytest

from tensorrail.data.sources.load import load_source
from tensorrail.data.storage.dataset import Dataset
from tensorrail.errors import UserError
from tensorrail.settings.dataset import Normalize, SeriesSource, Split
from tensorrail.tasks.preparation import prepare

DAYS = pd.date_range("2024-01-01", periods=70)  # From a Monday to a Sunday.


@pytest.fixture
def notes():
    return []


@pytest.fixture
def load(tmp_path, notes):
    def load(frame, **settings):
        frame.to_csv(path := tmp_path / "sales.csv", index=False)
        source = SeriesSource(kind="series", path=str(path), time="day", target="sold", **settings)
        return load_source(source, notes.append)

    return load


def shop(name="a", days=DAYS, planned=0, **columns):
    sold = np.random.default_rng(len(days)).uniform(10, 99, len(days)).round(2)
    sold[len(days) - planned :] = np.nan
    return pd.DataFrame({"day": days, "shop": name, "sold": sold, **columns})


def test_a_flag_is_a_feature_and_a_gap_is_noted(load, notes):
    dataset = load(shop(days=DAYS[[0, 1, 3]], promo=["True", "false", "no"]), features=["promo"])
    assert dataset.values[[0, 1, 3], 1].tolist() == [1, 0, 0]
    assert notes[-1].startswith("Gaps: 1 step with no value")


def test_known_columns_follow_the_past_ones_and_have_a_future(load, tmp_path):
    frame = shop(days=DAYS[[0, 1, 3, 4, 5]], planned=2, price=[1, 2, 3, 4, 5], event=[*"xyxzy"], visits=7)
    load(frame, known=["price", "event"], features=["visits"]).save(tmp_path / "saved")
    dataset = Dataset.load(tmp_path / "saved")
    assert [(column.name, column.role) for column in dataset.schema.inputs] == [
        *(("sold", "target"), ("visits", "past"), ("price", "known"), ("event", "known"))
    ]
    assert dataset.labels.inputs == {"event": ["", "x", "y", "z"]}
    np.testing.assert_array_equal(dataset.values[:, 2:], [[1, 1], [2, 2], [np.nan, 0], [3, 1]])
    assert dataset.future.tolist() == [[[4, 3], [5, 2]]]


def test_missing_future_rows_are_named(load):
    frame = pd.concat([shop("a", planned=5, promo=1.0), shop("b", planned=5, promo=1.0)], ignore_index=True)
    frame.loc[138, "promo"] = np.nan
    dataset = load(frame.drop(index=139), group="shop", known=["promo"])
    dataset.require_future(3)
    with pytest.raises(UserError, match=r"'promo' .* 'b' lacks 2 \(2024-03-09, 2024-03-10\)"):
        dataset.require_future(5)
    with pytest.raises(UserError, match=r"lacks 9 \(2024-03-11, 2024-03-12, …, 2024-03-19\)"):
        load(shop(promo=1), known=["promo"]).require_future(9)


def test_holidays_need_no_future_rows(load):
    dataset = load(shop(days=pd.date_range(end="2024-12-23", periods=30)), country="DE")
    dataset.require_future(300)
    assert dataset.schema.names_of("known")[0] == "public_holiday"
    assert dataset.future[0, :4].tolist() == [[0, 1, 0], [1, 1, 0], [1, 0, 1], [0, 0, 1]]


def test_several_keys_stay_apart(load):
    frame = pd.concat([shop(name, item=item) for name, item in [("b", "07"), ("a", "07"), ("a", "NA")]])
    dataset = load(frame, group=["shop", "item"])
    keys = {name: cells.tolist() for name, cells in dataset.series_keys().items()}
    assert keys == {"shop": ["a", "a", "b"], "item": ["07", "NA", "07"]}
    assert np.bincount(dataset.groups).tolist() == [70] * 3


def test_a_shop_that_never_opens_on_sundays_is_closed_then_and_needs_no_plan_for_them(load, notes):
    weekdays = DAYS[DAYS.day_of_week < 6]
    frame = pd.concat([shop("a", weekdays, planned=6, promo=0), shop("b", planned=7, promo=0)])
    dataset = load(frame, group="shop", known=["promo"])
    closed = dataset.closed(dataset.future_times(7), np.arange(2)[:, None])
    assert closed.tolist() == [[True] + [False] * 6, [False] * 7]
    assert "Closed at the same times of each week, and forecast as 0 then: 'a'." in notes
    dataset.require_future(7)


def test_series_that_stopped_are_named_but_late_and_new_ones_run(load, notes):
    spans = {"ended": DAYS[:30], "late": DAYS[:-1], "new": DAYS[-3:], "old": DAYS, "older": DAYS}
    dataset = load(pd.concat([shop(name, days) for name, days in spans.items()]), group="shop")
    assert dataset.ended.tolist() == [True, False, False, False, False]
    assert notes[-1] == "Ended before the others, and so not forecast: 'ended'."


def test_series_that_each_end_at_their_own_date_all_run_unless_they_began_together(load, notes):
    frame = pd.concat([shop(str(end), DAYS[end - 20 : end]) for end in (20, 40, 70)])
    assert load(frame, group="shop").ended is None
    assert notes[-1] == "The series end at 3 different times, and each is forecast from its own."
    frame = pd.concat([shop(str(end), DAYS[:end]) for end in (20, 40, 70)])
    assert load(frame, group="shop").ended.tolist() == [True, True, False]


def test_a_series_with_no_value_yet_is_named(load, notes):
    frame = pd.concat([shop("a", planned=2, promo=1), shop("b", DAYS[-2:], planned=2, promo=1)])
    assert load(frame, group="shop", known=["promo"]).labels.groups == ["a"]
    assert notes[-1].endswith("no value yet, and so not forecast: 'b'.")


def test_a_weekly_series_among_daily_ones_is_refused_by_name(load):
    with pytest.raises(UserError, match=r"'c' \(weekly\) against 'b' \(daily\)"):
        load(pd.concat([shop("a"), shop("b"), shop("c", DAYS[::7])]), group="shop")


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda sold: 3 * sold, "rises and falls exactly"),
        (lambda sold: sold.shift(1), r"1 step\(s\) earlier"),
        (lambda sold: sold.shift(-2), r"2 step\(s\) later"),
    ],
)
def test_a_known_column_that_gives_the_target_away_is_refused(load, make, reason):
    frame = shop().assign(leak=lambda rows: make(rows["sold"]))
    with pytest.raises(UserError, match=f"'leak' gives the target away: .*{reason}"):
        prepare(load(frame, known=["leak"]), Split(), Normalize())


@pytest.mark.parametrize("usual", [0.8, 30])
def test_revenue_at_a_price_for_each_series_is_refused(load, usual):
    random = np.random.default_rng(0)
    shops = [shop(price=price).assign(sold=random.poisson(usual, len(DAYS))) for price in (2.5, 9.99)]
    frame = pd.concat(shops).assign(leak=lambda rows: rows["sold"] * rows["price"])
    with pytest.raises(UserError, match="'leak' gives the target away"):
        prepare(load(frame, group="price", known=["leak"]), Split(), Normalize())


def test_closed_so_zero_is_no_leak_and_text_gets_categories(load):
    is_open = DAYS.day_of_week < 6
    frame = shop(open=1 * is_open, state=np.where(is_open, "open", "shut")).assign(sold=100.0 * is_open)
    dataset = prepare(load(frame, known=["open", "state"]), Split(), Normalize())
    assert dataset.schema.inputs[2].categories == ["open", "shut"]
