from tensorrail.data.sources.load import load_source
from tensorrail.settings.dataset import SeriesSource


def test_a_flag_is_a_feature_and_a_gap_is_noted(tmp_path):
    (tmp_path / "sales.csv").write_text(
        "day,sold,promo\n2020-01-01,5,True\n2020-01-02,6,false\n2020-01-04,7,no\n"
    )
    source = SeriesSource(
        kind="series", path=str(tmp_path / "sales.csv"), time="day", target="sold", features=["promo"]
    )
    notes = []
    assert load_source(source, notes.append).values[[0, 1, 3], 1].tolist() == [1, 0, 0]
    assert notes[-1].startswith("Gaps: 1 step with no value")
