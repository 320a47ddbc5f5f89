"""Settings that say how a table file is read."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from tensorrail.settings.section import Section, Text


def _is_printable(name: str) -> str:
    """The reader refuses an unknown encoding, but Python can't even look up a name with a NUL in it."""
    if not name.isprintable():
        raise ValueError(f"there is no text encoding {name!r}")
    return name


def _is_year(entry: str) -> str:
    if not re.fullmatch(r"([^=]+=)?(1[0-9]|2[0-2])[0-9]{2}", entry):
        raise ValueError(f"should be a year such as 1925, or COLUMN=1925, found {entry!r}")
    return entry


class Reading(Section):
    encoding: Annotated[str, AfterValidator(_is_printable)] = Field(
        "utf-8", description="The file's text encoding, such as `gbk` or `cp1252`."
    )
    decimal: Literal["point", "comma"] | None = Field(
        None, description="The decimal mark. By default a point, unless the file shows decimal commas."
    )
    date_order: Literal["day_first", "month_first", "year_first"] | None = Field(
        None, description="How to read a date such as 01/02/03. Needed only where two readings fit."
    )
    first_year: list[Annotated[Text, AfterValidator(_is_year)]] = Field(
        [],
        description="Two-digit years lie in the hundred years from this one: `1925`, or `Born=1925` for one "
        "column. By default 1945, unless the column shows otherwise.",
    )
    missing: list[Text] = Field(
        [],
        description="More cell values that mean missing: `0`, or `Price=0` for one column. "
        "`Price=none` keeps numbers such as -999 as they are.",
    )
    repeated_times: Literal["error", "first", "last", "mean", "sum"] = Field(
        "error", description="What to do where one time has different values."
    )
    text_columns: list[Text] = Field([], description="Columns to keep as text whatever they look like.")
    header_row: int | None = Field(
        None, ge=0, description="The line that holds the column names, or 0 for none. By default it is found."
    )
    sheet: Text | None = Field(
        None, description="The sheet of a workbook. By default the first that is not a cover or notes."
    )
