import re

import pytest

from tensorrail.errors import UserError


@pytest.mark.parametrize(
    ("settings", "options", "message"),
    [
        ([], {}, "name a setting"),
        (["learning_rate=1"], {}, "expected KEY=VALUES"),
        (["trian.steps=1"], {}, "did you mean 'train'"),
        (["evaluate.forecast_steps=1"], {}, "can't change 'evaluate'"),
        (["train.lerning_rate=1"], {}, "did you mean 'learning_rate'"),
        (["model.members.trees.depth=1"], {}, "no settings under 'members'"),
        (["train.steps=1", "train.steps=2"], {}, "given twice"),
        (["train.steps=10,many"], {}, "found 'many'"),
        (["train.steps=[10"], {}, "expected values"),
        (["train.steps=9..1"], {"trials": 2}, "from low to high"),
        (["train.steps=1..9"], {}, "--trials N"),
        (["model.dropout=0..1"], {"trials": 2}, "less than 1"),
        (["model.kind=lstm,linear"], {}, "unknown key 'units'"),
        (["window.length=4,12", "window.season=1,6"], {}, "must be more than season"),
        (["window.horizon=1,2"], {"apply": True}, "can't be compared"),
        (["window.horizon=1..5"], {"trials": 2}, "can't be compared"),
        (["train.seed=1..5"], {"trials": 2}, "--seeds N or a list"),
        (["train.seed=1,-1"], {}, "found -1"),
        (["train.steps=1,2"], {"seeds": 6000}, "12,000 trainings"),
        (["train.steps=1"], {"jobs": 0}, "--jobs should be"),
        (["train.steps=1"], {"scheduler": "a b; c"}, "should be an address"),
    ],
)
def test_refusals(configured, settings, options, message):
    with pytest.raises(UserError, match=message):
        configured(*settings, **options)


def test_a_number_is_the_width_of_every_layer(configured):
    assert list(configured("model.units=8,[4]").corners()) == [{"model.units": [8, 8]}, {"model.units": [4]}]


def test_seeds_are_repeats_and_not_an_axis(configured):
    assert list(configured("train.steps=1,2", seeds=3).seeds) == [7, 8, 9]
    config = configured("train.steps=1,2", "train.seed=3,5")
    assert (config.size, config.seeds) == (2, [3, 5])


def test_enough_trials_for_the_whole_grid_make_it_a_grid(configured):
    assert [configured("train.steps=1,2,3", trials=count).trials for count in (2, 3, 50)] == [2, None, None]


def test_a_request_holds_just_what_decides_the_score(configured, params):
    config = configured("train.steps=1")
    assert config.request({"train.refit": True, "train.batch_size": 32}) == config.request({})
    assert config.request({"train.batch_size": 33}) != config.request({})
    for setting, matters in (("forecast_steps: 9", False), ("metric: rmse", True)):
        params.write_text(re.sub("evaluate: .*", f"evaluate: {{{setting}}}", params.read_text()))
        assert (configured("train.steps=1").request({}) != config.request({})) == matters
