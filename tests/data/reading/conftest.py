import io

import pytest

from tensorrail.data.reading.writing import write_csv


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes under an awkward name, and give the path."""

    def save(content):
        path = tmp_path / "my '数据' $file.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture(scope="session")
def as_csv():
    def spell(table):
        text = io.StringIO()
        write_csv(table.frame, text)
        return text.getvalue()

    return spell
