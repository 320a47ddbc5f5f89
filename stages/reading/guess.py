"""Tell which column of a table holds its times."""

from stages.reading.table import Table


def time_candidates(table: Table) -> list[str]:
    return list(table.frame.select_dtypes("datetime").columns)
