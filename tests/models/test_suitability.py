import pytest

from tensorrail.data.storage.dataset import Meaning
from tensorrail.errors import UserError
from tensorrail.models.suitability import check_suits
from tensorrail.settings.model import Convolutional, Recurrent
from tensorrail.settings.train import Train
from tensorrail.settings.window import Window


@pytest.mark.parametrize(
    ("model", "shape", "message"),
    [
        (Recurrent(kind="gru"), [4], "gru needs a series or images"),
        (Convolutional(kind="convolutional"), [4], "convolutional needs a series or images"),
        (Convolutional(kind="convolutional", padding="valid"), [6, 9, 1], "6×9 after convolution 2"),
    ],
)
def test_a_model_that_cannot_read_the_data_is_refused(model, shape, message):
    meaning = Meaning(task="classification", target="y", classes=["a", "b"], shape=shape)
    with pytest.raises(UserError, match=message):
        check_suits(meaning, Window(), model, Train(steps=1))
