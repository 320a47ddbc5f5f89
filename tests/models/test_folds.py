from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tensorrail.data.sources.columns import table_dataset
from tensorrail.models.folds import fold_numbers, in_row_order

ROWS = np.arange(200)


def table(values):
    return table_dataset({"a": values}, values, "regression", "y")


def test_copies_share_a_fold_and_a_rare_class_reaches_every_fold():
    values = np.random.default_rng(0).normal(size=200)
    values[150:] = values[100:150]
    dataset = table_dataset({"a": values, "b": values**2, "c": -values}, ROWS < 5, "classification", "y")
    folds = fold_numbers(dataset, ROWS, 5)
    assert (folds[150:] == folds[100:150]).all()
    assert sorted(folds[:5]) == [0, 1, 2, 3, 4]


def test_an_entity_keeps_to_one_fold_and_few_entities_make_fewer():
    entities = ROWS % 3
    dataset = replace(table(1.0 * ROWS), groups=entities, hashes=entities.astype(np.uint64))
    assert fold_numbers(dataset, ROWS, 5).tolist() == entities.tolist()


@given(st.lists(st.integers(0, 30), min_size=1, max_size=60), st.integers(2, 6))
def test_folds_by_time_are_spans_that_part_no_time(times, count):
    times = np.array(times, float)
    folds = fold_numbers(replace(table(times), times=times), np.arange(len(times)), count)
    order = np.argsort(times)
    assert set(np.diff(folds[order])) <= {0, 1} and folds.min() == 0 and folds.max() < count
    assert not np.diff(folds[order])[np.diff(times[order]) == 0].any()


def test_answers_return_to_their_rows():
    folds = np.array([1, 0, 2, 0, 1])
    assert in_row_order([np.array([1, 3]), np.array([0, 4]), np.array([2])], folds).tolist() == [
        0,
        1,
        2,
        3,
        4,
    ]
