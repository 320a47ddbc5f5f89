"""The blocks that `add` works out for a series."""

from argparse import ArgumentParser

import numpy as np
import pandas as pd
import pytest

from tensorrail.cli.adding.add import _check_keeps_settings, _suggest
from tensorrail.cli.adding.source import choose_source
from tensorrail.cli.commands.add import configure
from tensorrail.errors import UserError
from tensorrail.settings.params import parse_source

DAYS = pd.date_range("2024-01-01", periods=120)


@pytest.fixture
def options(tmp_path):
    def parse(frame, words):
        frame.to_csv(path := tmp_path / "data.csv", index=False)
        configure(parser := ArgumentParser())
        return path, parser.parse_args(["it", str(path), "--target", "y", *words.split()])

    return parse


def rows(days=DAYS, **columns):
    return pd.DataFrame({"day": days, "y": np.random.default_rng(0).integers(1, 50, len(days)), **columns})


@pytest.mark.parametrize("words", ["--group shop,item", "--group shop --group item", ""])
def test_several_keys(options, words):
    frame = pd.concat([rows(shop=shop, item=item) for shop in "ab" for item in "xyz"])
    assert choose_source(*options(frame, words))["group"] == ["shop", "item"]


def test_the_columns_of_planned_rows_are_known_unless_told_otherwise(options):
    frame = rows(store=25, promo=DAYS.day % 2, visits=DAYS.day)
    frame.loc[110:, ["y", "visits"]] = np.nan
    assert choose_source(*options(frame, ""))["known"] == ["promo"]
    assert "known" not in choose_source(*options(frame, "--known="))
    assert "known" not in choose_source(*options(frame[:111], ""))


@pytest.mark.parametrize(
    ("unit", "span", "words"),
    [("s", 10**7, ""), ("D", 400, "--time day --repeated-times sum"), ("D", 40, "--time day")],
)
def test_a_log_of_events_is_asked_for_its_period(options, unit, span, words):
    log = rows(DAYS[0] + pd.to_timedelta(np.random.default_rng(0).choice(span, 200), unit))
    with pytest.raises(UserError, match="--every"):
        choose_source(*options(log, words))
    assert choose_source(*options(log, "--every week"))["every"] == "week"
    assert "every" not in choose_source(*options(log, "--time day --repeated-times sum --every none"))


def test_closed_sundays_are_no_log(options):
    frame = pd.concat([rows(DAYS[DAYS.day_of_week < 6], shop="a"), rows(shop="b")])
    assert choose_source(*options(frame, "--time day --group shop"))["kind"] == "series"


def test_week_numbers_are_found_as_the_time(options):
    weeks = rows(pd.date_range("2022-01-03", periods=80, freq="W-MON").strftime("%G%V"))
    assert choose_source(*options(weeks.rename(columns={"day": "yearweek"}), ""))["time"] == "yearweek"


def planned(steps):
    frame = rows(promo=DAYS.day % 2).assign(revenue=lambda frame: 3 * frame["y"])
    return frame.assign(y=frame["y"].where(frame.index < len(DAYS) - steps))


def test_a_known_column_that_leaks_is_left_out(options):
    _, blocks = _suggest("it", *options(planned(7), "--known promo,revenue --horizon 7 --no-pretrained"))
    assert blocks["datasets"]["source"]["known"] == ["promo"]


def test_a_plan_must_cover_the_horizon(options):
    with pytest.raises(UserError, match=r"lacks 2 \(2024-04-30, 2024-05-01\)"):
        _suggest("it", *options(planned(5), "--known promo --horizon 7 --no-pretrained"))


def test_replace_takes_the_same_options_again_and_no_others(options):
    frame, words = planned(7).assign(shop="a", item="x"), "--group shop --group item --known promo"
    source = parse_source(choose_source(*options(frame, words)))
    _check_keeps_settings(options(frame, words)[1], source, [])
    with pytest.raises(UserError, match="change country"):
        _check_keeps_settings(options(frame, "--country US")[1], source, [])


@pytest.mark.parametrize(
    ("name", "drifts", "time"), [("day", True, "day"), ("day", False, None), ("born", True, None)]
)
def test_a_shuffled_table_is_split_by_time_where_its_target_drifts(options, name, drifts, time):
    frame = rows(pd.date_range("2024-01-01", periods=400), x=0.5).rename(columns={"day": name})
    frame["y"] = (frame.y - 25).cumsum() if drifts else frame.y
    source = choose_source(*options(frame.sample(frac=1, random_state=0), "--task regression"))
    assert (source.get("time"), source["group"]) == (time, False)


@pytest.mark.parametrize("words", ["--task regression", "--task regression --time day"])
def test_a_table_may_repeat_a_few_times(options, words):
    source = choose_source(*options(rows(DAYS.append(DAYS[:3]).sort_values()), words))
    assert (source["kind"], source["time"], source["dates"]) == ("table", "day", ["day"])


def test_customers_who_share_a_birthday_are_a_table(options):
    days = pd.Timestamp("1950-01-01") + pd.to_timedelta(
        np.random.default_rng(0).integers(0, 20_000, 120), "D"
    )
    frame = rows(days.append(days[:3]), plan=["a", "b", "b"] * 41, fee=np.linspace(1, 2, 123))
    assert choose_source(*options(frame, ""))["kind"] == "table"


def test_a_date_that_decides_the_class_is_left_out_and_splits_nothing(options):
    days = np.random.default_rng(0).permutation(DAYS)
    frame = rows(days, y=np.where(days < DAYS[40], "gone", "here"), age=np.arange(120) % 9)
    source = _suggest("it", *options(frame, ""))[1]["datasets"]["source"]
    assert "time" not in source and not source["dates"]


def test_columns_that_could_help_and_go_unused_are_named(options, capsys):
    frame = rows(store=25, promo=DAYS.day % 2, visits=DAYS.day)
    choose_source(*options(frame, "--features visits"))
    assert "does not use 'promo'. Name with --known" in capsys.readouterr().out
    choose_source(*options(frame, "--features visits --known promo"))
    assert "does not use" not in capsys.readouterr().out


def test_a_horizon_for_times_that_repeat_is_refused_for_that_cause(options):
    with pytest.raises(UserError, match="2024-01-01 is repeated with different values on lines 2, 122"):
        choose_source(*options(pd.concat([rows(), rows().assign(y=0.5)]), "--horizon 4"))
