import pytest

from tensorrail.errors import UserError
from tensorrail.orchestration.sweeps.winner import apply_winner


def apply_first(config):
    apply_winner(config, next(config.corners()))


def test_only_the_changed_values_are_rewritten(configured, params):
    before = params.read_text()
    apply_first(configured("model.units=8", "train.learning_rate=0.0006", "train.epochs=2", "train.seed=3,4"))
    after = before.replace("[30, 30]", "[8, 8]").replace("steps: 40, seed: 7", "seed: 3, epochs: 2")
    assert params.read_text() == after


def test_one_member_of_a_blend_is_swept_and_rewritten(configured, params):
    members = "members: {small: {kind: gru, units: [4, 4]}, large: {kind: gru, units: [4, 4]}}"
    before = params.read_text().replace("kind: lstm ", "kind: blend").replace("units: [30, 30]", members)
    params.write_text(before)
    with pytest.raises(UserError, match="did you mean 'large'"):
        configured("model.members.lagre.units=9")
    apply_first(configured("model.members.large.units=9"))
    assert params.read_text() == before.replace("[4, 4]}}", "[9, 9]}}")


def test_an_edit_to_the_experiment_during_the_sweep_is_not_overwritten(configured, params):
    config = configured("train.steps=5")
    params.write_text(edited := params.read_text().replace("length: 10", "length: 12"))
    with pytest.raises(UserError, match="edited during the sweep"):
        apply_first(config)
    assert params.read_text() == edited


@pytest.mark.parametrize("train", ["*shared", "{<<: *shared, seed: 2}"])
def test_an_experiment_that_shares_settings_is_never_changed_too(configured, params, train):
    twin = f"  twin: {{dataset: sine, window: {{}}, model: {{kind: gru}}, train: {train}, evaluate: {{}}}}\n"
    params.write_text(before := params.read_text().replace("train: {", "train: &shared {") + twin)
    with pytest.raises(UserError, match=r"YAML anchor.*train.steps=5"):
        apply_first(configured("train.steps=5"))
    assert params.read_text() == before
