import numpy as np
import pandas as pd
import pytest

from tensorrail.data.changes import check_against_old
from tensorrail.data.sources.load import load_source
from tensorrail.errors import UserError
from tensorrail.settings.params import parse_source

SERIES = {"kind": "series", "time": "date", "target": "sales", "group": "store"}
TABLE = {"kind": "table", "target": "store", "features": ["sales"]}
DATED_TABLE = TABLE | {"time": "date"}


def sales(first=0, last=60, stores="abcde"):
    """The days from `first` up to `last` of 2024. Store z closed after five."""
    rows = [(day, store) for day in range(first, last) for store in stores if store != "z" or day < 5]
    frame = pd.DataFrame(rows, columns=["day", "store"])
    return pd.DataFrame(
        {
            "date": pd.Timestamp("2024-01-01") + pd.to_timedelta(frame.day, "D"),
            "store": frame.store,
            "sales": (100 + 20 * np.sin(frame.day * 7 + frame.store.map(ord))).round(2),
        }
    )


def scaled(frame, factor, since="2024"):
    return frame.assign(sales=frame.sales.where(frame.date < since, frame.sales * factor))


@pytest.fixture
def check(tmp_path):
    def check(settings, new, old=None, cut=0):
        (sales() if old is None else old).to_csv(home := tmp_path / "old.csv", index=False)
        text = new.to_csv(index=False)
        (path := tmp_path / "new.csv").write_text(text[: len(text) - cut])
        source, given = (parse_source(settings | {"path": str(each)}) for each in (home, path))
        check_against_old(source, home, load_source(given), path)

    return check


@pytest.mark.parametrize("settings", [SERIES, TABLE, DATED_TABLE], ids=["series", "table", "dated"])
@pytest.mark.parametrize(
    "new",
    [sales(0, 90), sales(7, 67), sales(70, 130), sales(stores="abcdef"), scaled(sales(0, 62), 2, "2024-03")],
    ids=["grown", "rolled", "rolled past", "one more store", "a peak"],
)
def test_data_that_moves_on_is_taken(check, settings, new):
    check(settings, new)


@pytest.mark.parametrize("settings", [SERIES, DATED_TABLE])
def test_a_closed_store_may_roll_out_of_the_window(check, settings):
    check(settings, sales(7, 67), old=sales(stores="abcdez"))


@pytest.mark.parametrize(
    ("settings", "new", "cause"),
    [
        (TABLE, sales(0, 20), "far fewer rows, 100 against 300"),
        (TABLE, sales(0, 80, "abcd"), "lost the class 'e'"),
        (SERIES, sales(0, 80, "abcd"), "lost the series 'e'"),
        (SERIES, sales(-5, 55), "last date moved back, from 2024-02-29 to 2024-02-24"),
        (DATED_TABLE, sales(-5, 55), "last date moved back, from 2024-02-29 to 2024-02-24"),
        (SERIES, sales(0, 61).sort_values(["store", "date"])[:-9], "ends earlier .* the series 'e'"),
        (TABLE, scaled(sales(), 100), r"scale of 'sales' jumped, from about \d"),
        (SERIES, scaled(sales(7, 67), 0.001), "scale of 'sales' jumped, from"),
        (SERIES, scaled(sales(0, 62), 100, "2024-03"), "'sales' jumped in the added rows"),
        (TABLE, scaled(sales(0, 62), 100, "2024-03"), "'sales' jumped in the added rows"),
    ],
)
def test_a_broken_export_is_refused_with_its_cause(check, settings, new, cause):
    with pytest.raises(UserError, match=f"{cause}.*--force"):
        check(settings, new)


def test_a_cut_within_the_last_cell_is_refused(check):
    with pytest.raises(UserError, match="last line may be cut off"):
        check(SERIES, sales(0, 61), cut=5)


def test_another_unit_is_refused(check):
    old, new = (sales().assign(sales=sales().sales.astype(str) + unit) for unit in (" kg", " lb"))
    with pytest.raises(UserError, match="'sales' is in lb, and was in kg"):
        check(TABLE, new, old)


def orders(first=0, last=200):
    numbers = np.arange(first, last)
    return pd.DataFrame(
        {
            "order_id": [f"A-{number}" for number in numbers],
            "customer": [f"C-{number % 25}" for number in numbers],
            "plan": np.array(["basic", "plus"])[numbers % 2],
            "age": 20 + numbers % 37,
            "price": (50 + 20 * np.sin(numbers)).round(2),
            "paid": np.array(["no", "yes", "yes"])[numbers % 3],
        }
    )


ORDERS = {"kind": "table", "target": "paid"}
ARRANGEMENTS = {
    "top": lambda frame: frame[::-1],
    "shuffled": lambda frame: frame.sample(frac=1, random_state=0),
    "rolled": lambda frame: frame[40:][::-1],
    "new column": lambda frame: frame.assign(extra=frame.age % 5).sample(frac=1, random_state=0),
    "all rewritten": lambda frame: frame.assign(age=frame.age + 1)[::-1],
    "new IDs": lambda frame: frame[::-1].assign(order_id=frame.order_id.to_numpy()),
}


@pytest.mark.parametrize("arrange", ARRANGEMENTS.values(), ids=ARRANGEMENTS)
@pytest.mark.parametrize("without", [["customer"], ["order_id"], ["order_id", "customer"]], ids=str)
def test_added_rows_are_found_in_any_order(check, arrange, without):
    old, honest = orders().drop(columns=without), orders(0, 240)
    check(ORDERS, arrange(honest).drop(columns=without), old)
    cents = honest.assign(price=honest.price.where(honest.index < 200, honest.price * 100))
    with pytest.raises(UserError, match="'price' jumped in the added rows"):
        check(ORDERS, arrange(cents).drop(columns=without), old)


@pytest.mark.parametrize(
    ("settings", "new", "cause"),
    [
        (ORDERS, orders().drop(columns="plan"), "the input 'plan' is gone"),
        (ORDERS, orders().assign(price=None), "the input 'price' is gone, empty"),
        (ORDERS | {"features": ["plan", "price"]}, orders().assign(plan=None), "'plan' is all empty"),
        (ORDERS, orders().assign(price=0), "'price' is all zero"),
    ],
)
def test_a_lost_or_wiped_column_is_refused(check, settings, new, cause):
    with pytest.raises(UserError, match=cause):
        check(settings, new, orders())


def test_a_rare_flag_may_roll_out_of_the_window(check):
    old, new = (each.assign(sale=(each.date < "2024-01-03") * 1) for each in (sales(), sales(7, 67)))
    check(SERIES | {"features": ["sale"]}, new, old)
