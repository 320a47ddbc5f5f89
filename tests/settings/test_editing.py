from hypothesis import given
from hypothesis import strategies as st
from ruamel.yaml import YAML

from tensorrail.settings.editing import with_block, without_block

TEXT = """\
# Mine.
datasets:
    old:  # four spaces
        source: { rate: 6e-4 }

# About the experiments.
experiments: {}  # none yet
"""


@given(
    column=st.text(st.characters(exclude_categories=["Cs", "Cc", "Zl", "Zp"])),
    group=st.sampled_from(["datasets", "experiments"]),
)
def test_a_block_reads_back_as_given_and_leaves_no_trace_once_removed(column, group):
    block = {"source": {"target": column, "features": [column, "2020-01-01", "1e3", "null"]}, "window": {}}
    added = with_block(TEXT, group, "new", block)
    assert YAML(typ="safe").load(added)[group]["new"] == block
    assert without_block(added, group, "new") == TEXT
