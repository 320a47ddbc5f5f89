import numpy as np
import pytest

from tensorrail.data.sources.columns import image_dataset, table_dataset
from tensorrail.errors import UserError
from tensorrail.models.checks import check_suits
from tensorrail.settings.experiment import Experiment

LABELS = np.array(["a", "b"])
TABLE = table_dataset({"x": np.zeros(2)}, LABELS, "classification", "y").schema
NUMBERS = table_dataset({"x": np.zeros(2)}, np.zeros(2), "regression", "y").schema
IMAGES = image_dataset(np.zeros((2, 6, 9, 1), np.uint8), LABELS, np.zeros(2)).schema


@pytest.mark.parametrize(
    ("schema", "sections", "message"),
    [
        (TABLE, {"model": {"kind": "gru"}}, "gru needs a series or images"),
        (TABLE, {"model": {"kind": "blend", "members": {"a": {"kind": "convolutional"}}}}, "needs a series"),
        (IMAGES, {"model": {"kind": "convolutional", "padding": "valid"}}, "6×9 after convolution 2"),
        (TABLE, {"evaluate": {"metric": "rmse"}}, "rmse does not suit this; use one of accuracy"),
        (TABLE, {"evaluate": {"positive": "c"}}, "no class is named 'c'"),
        (NUMBERS, {"evaluate": {"metric": "cost"}}, "cost does not suit"),
        (NUMBERS, {"evaluate": {"recall": 0.9}}, "recall is for a target of two classes"),
    ],
)
def test_settings_that_cannot_work_on_the_data_are_refused(schema, sections, message):
    plain = {"dataset": "d", "window": {}, "model": {"kind": "linear"}, "train": {"steps": 1}, "evaluate": {}}
    with pytest.raises(UserError, match=message):
        check_suits(schema, Experiment(**plain | sections))
