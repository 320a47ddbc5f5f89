"""Splits of tables, from a file as a user would give it."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tensorrail.data.sources.columns import image_dataset, table_dataset
from tensorrail.data.sources.load import load_source
from tensorrail.data.storage.dataset import LEFT_OUT, Part
from tensorrail.settings.dataset import Split, TableSource
from tensorrail.tasks.preparation import split_rows


def customers(count, seed=0):
    random = np.random.default_rng(seed)
    columns = {name: random.normal(size=count).round(4) for name in "abc"}
    return pd.DataFrame(
        columns | {"plan": random.choice(["x", "y"], count), "left": random.choice(["no", "yes"], count)}
    )


@pytest.fixture
def split(tmp_path):
    def split(frame, split=None, **settings):
        frame.to_csv(path := tmp_path / "table.csv", index=False)
        source = TableSource(kind="table", path=str(path), target="left", **settings)
        return split_rows(load_source(source, note=lambda _: None), split or Split())

    return split


def sides(frame, dataset):
    return pd.Series(dataset.parts, frame.index)


@pytest.mark.parametrize("by", ["content", "id"])
def test_a_row_keeps_its_side_when_the_file_grows_is_reordered_or_gives_other_inputs(split, by):
    frame = customers(900)
    if by == "id":
        frame["customer_id"] = 7 * frame.index
    old, new = frame[:600], frame.sample(frac=1, random_state=0)[frame.columns[::-1]]
    if by == "id":
        new = new.assign(a=new.a + 1)
    before = sides(old, split(old.assign(row=range(600))))
    after = sides(new, split(new.assign(row=range(900)), features=["b", "c", "a"]))
    assert after[before.index].equals(before)
    assert np.bincount(after) / 900 == pytest.approx([0.7, 0.15, 0.15], abs=0.04)
    assert not sides(old, split(old, Split(seed=2))).equals(before)


def test_sides_are_the_same_in_every_release(split):
    frame = customers(40).assign(id=range(40))
    assert np.flatnonzero(split(frame).parts == Part.TEST).tolist() == [8, 13, 24, 26, 29, 38]


def test_rows_that_agree_by_chance_are_different_cases_and_keep_their_sides(split):
    frame = customers(2000)[["plan", "left"]]
    before, after = split(frame[:1000]).parts, split(frame).parts
    assert (after[:1000] == before).all()
    assert np.bincount(after) / 2000 == pytest.approx([0.7, 0.15, 0.15], abs=0.03)


@pytest.mark.parametrize(
    ("name", "spell"),
    [
        ("patient_id", "P{:03}"),
        ("subject#", "{}"),
        ("MRN", "1{:05}"),
        ("id_case", "{}"),
        ("Customer", "Firm {}x"),
        ("code", "AB-{:04}"),
    ],
)
def test_a_repeating_id_is_found_and_its_rows_stay_together(split, name, spell):
    frame = customers(600).assign(
        **{name: [spell.format(row % 40) for row in range(600)], "age": np.arange(600) % 40}
    )
    dataset = split(frame)
    assert sides(frame, dataset).groupby(frame[name]).nunique().max() == 1
    assert (dataset.schema.name_of("entity"), name in dataset.schema.input_names) == (name, False)
    assert sides(frame, split(frame, group=False)).groupby(frame[name]).nunique().max() == 3


@pytest.mark.parametrize(
    ("name", "count"), [("type_id", 40), ("store_id", 5), ("rooms#", 40), ("UV index", 30)]
)
def test_categories_and_counts_are_no_entities(split, name, count):
    assert split(customers(600).assign(**{name: np.arange(600) % count})).groups is None


@pytest.mark.parametrize("spell", ["{}", "u{}@mail.test", "f{:x}-0a"])
def test_an_id_of_any_name_is_found_where_the_target_belongs_to_it(split, spell):
    who = np.arange(600) % 60
    frame = customers(600).assign(q=[spell.format(7 * each + 100) for each in who], sex=who % 2)
    assert split(frame).groups is None
    frame["left"] = customers(60).left[who].to_numpy()
    assert split(frame).schema.name_of("entity") == "q"
    assert frame.q.astype(str).tolist() == split(frame).keys(np.arange(600))["q"].tolist()


def test_a_number_that_the_target_follows_is_no_entity(split):
    year = 1950 + np.arange(600) % 60
    frame = customers(600).assign(year=year, decade=year // 10)
    assert split(frame.assign(left=frame.a + year)).groups is None


@pytest.mark.parametrize("own_target", [False, True])
def test_entities_that_live_side_by_side_are_tested_on_later_rows(split, own_target):
    store, day = np.arange(3000) % 50, np.arange(3000) // 50
    frame = customers(3000).assign(store_id=store, day=day)
    if own_target:
        frame["left"] = customers(50).left[store].to_numpy()
    parts = split(frame, time="day").parts
    assert day[parts == Part.TRAIN].max() < day[parts > Part.TRAIN].min()
    assert set(store[parts == Part.TRAIN]).isdisjoint(store[parts == Part.TEST]) == own_target
    assert (parts == Part.TRAIN).mean() > 0.4


def test_an_entity_may_take_several_columns_and_the_latest_to_arrive_are_for_test(split):
    frame = customers(600).assign(site=np.arange(600) // 10 % 6, bed=np.arange(600) // 60)
    frame["day"] = pd.date_range("2020-01-01", periods=600)
    parts = split(frame, Split(validation=95, test=55), group=["site", "bed"], time="day").parts
    assert parts.tolist() == [0] * 440 + [1] * 100 + [2] * 60


@given(sizes=st.lists(st.integers(1, 30), min_size=1, max_size=5), seed=st.integers(0, 99))
def test_a_rare_class_reaches_every_part_that_it_has_rows_for(sizes, seed):
    classes = np.repeat(np.arange(len(sizes) + 1), [50, *sizes])
    inputs = dict(zip("abc", np.random.default_rng(0).normal(size=(3, len(classes))), strict=True))
    parts = split_rows(table_dataset(inputs, classes, "classification", "y"), Split(seed=seed)).parts
    for code, size in enumerate(sizes, 1):
        assert Part.TRAIN in parts[classes == code]
        assert len(set(parts[classes == code])) == min(size, 3)


@pytest.mark.parametrize("copies", [20, 600])
def test_no_copy_of_a_held_out_row_is_trained_on_whatever_its_id(split, copies):
    frame = pd.concat([customers(600), customers(600)[:copies]]).assign(
        id=lambda rows: 3 * np.arange(len(rows))
    )
    parts = sides(frame, split(frame))
    assert parts[parts != LEFT_OUT].groupby(level=0).nunique().max() == 1
    assert (parts == LEFT_OUT).mean() < 0.03


def test_copies_of_a_source_s_own_test_set_are_not_trained_on():
    images = np.random.default_rng(0).integers(0, 255, (100, 4, 4, 1), np.uint8)
    parts = np.repeat([Part.TRAIN, Part.TEST], [100, 30])
    dataset = image_dataset(np.concatenate([images, images[:30]]), np.arange(130) % 2, parts)
    parts = split_rows(dataset, Split()).parts
    assert (set(parts[:30]), set(parts[30:100]), set(parts[100:])) == ({LEFT_OUT}, {0, 1}, {Part.TEST})
