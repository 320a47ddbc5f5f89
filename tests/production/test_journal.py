from datetime import UTC, datetime, timedelta
from pathlib import Path

from tensorrail.production.journal import Line


def test_a_new_line_comes_last_though_an_earlier_writer_had_a_fast_clock(workspace, monkeypatch):
    monkeypatch.chdir(workspace.root)
    path, ahead = Path("production/first/lines.jsonl"), Line(time=datetime.now(UTC) + timedelta(hours=1))
    ahead.append_to(path)
    Line().append_to(path)
    first, new = Line.read(path)
    assert first == ahead and new.time > ahead.time
