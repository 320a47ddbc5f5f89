"""Every way to read one date. A column then chooses among them."""

import re
from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Literal, NamedTuple

Order = Literal["day_first", "month_first", "year_first"]
ORDERS: tuple[Order, ...] = ("day_first", "month_first", "year_first")

CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AaPp]\.?[Mm]\.?)?"
# Both Python and Arrow read this pattern.
STAMP = (
    r"^(?P<date>[^:]*?)(?:(?:[ T_,:-]+| at )(?P<clock>(?:[上下]午 ?)?\d{1,2}(?::\d\d(?::\d\d)?| ?[AP]M))"
    r"(?:[.,:](?P<fraction>\d+))? *(?P<zone>.*))?$"
)
DOTTED_MONTH = r"(0[1-9]|1[0-2])\.(1[89]|20)\d\d|(1[89]|20)\d\d\.(0[1-9]|1[0-2])"  # Also a number.
FIRST_SHORT_YEAR = 1945
MONTHS = [
    "january januar janvier enero gennaio janeiro januari jänner",
    "february februar février fevrier febrero febbraio fevereiro februari",
    "march märz maerz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
]
MONTH_NUMBERS = {
    name[:length]: number
    for number, names in enumerate(MONTHS, 1)
    for name in names.split()
    for length in (3, 4, None)
    if name[:length] != "jui"
}
FILLER = re.compile(
    r"(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?|st|nd|rd|th|of|de|月份|[年月日년월일]"
)


class Date(NamedTuple):
    readings: dict[Order, date]
    grain: str  # A day, week, month or quarter.
    short_year: bool = False


def parse_date(text: str, first_year: int = FIRST_SHORT_YEAR) -> Date | None:
    """The date in each order of its fields that gives a real one; a form with one reading has it in all.

    A two-digit year lies in the hundred years from `first_year` on.
    """
    text = re.sub(r" ?\(\D+\)$", "", text)  # A weekday in brackets.
    if len(text) > 40 or not re.fullmatch(r"\w[\w\s./,'-]*", text):
        return None
    tokens = [
        token for token in re.findall(r"[0-9]+|[^\W0-9_]+", text.lower()) if not FILLER.fullmatch(token)
    ]
    if len(tokens) == 1 and len(text) == 8 and text.isascii() and text.isdigit():
        tokens = [text[:4], text[4:6], text[6:]]
    form = "".join(map(_symbol, tokens))
    numbers = [int(token) if token.isdecimal() else MONTH_NUMBERS.get(token, 0) for token in tokens]
    if form in ("nnY", "nnn") and not re.search(r"\d[ ,']\d|,", text):
        first, second, last = numbers
        makers = {
            "day_first": partial(_day, first_year, last, second, first),
            "month_first": partial(_day, first_year, last, first, second),
        }
        if form == "nnn":
            makers["year_first"] = partial(_day, first_year, first, second, last)
            if len(tokens[2]) < 2:
                makers = {"year_first": makers["year_first"]} if len(tokens[0]) == 2 else {}
        readings = {order: day for order in ORDERS if order in makers and (day := _real(makers[order]))}
        return Date(readings, "day", form == "nnn") if readings else None
    grain, make = _fixed(form, numbers, text, first_year)
    day = make and _real(make)
    return Date(dict.fromkeys(ORDERS, day), grain, "Y" not in form) if day else None


def _symbol(token: str) -> str:
    """Y for a whole year, n for a short number, M for a month's name; q, w and m as in 2020Q1."""
    if token.isdecimal():
        return "n" if len(token) <= 2 else "Y" if len(token) == 4 and "1000" <= token < "2400" else "?"
    return "M" if token in MONTH_NUMBERS else {"q": "q", "t": "q", "w": "w", "m": "m"}.get(token, "?")


def _fixed(
    form: str, numbers: list[int], text: str, first_year: int
) -> tuple[str, Callable[[], date] | None]:
    """The forms that have one reading."""
    fields = {"Ynn": "ymd", "YMn": "ymd", "nMY": "dmy", "nMn": "dmy", "MnY": "mdy", "Mnn": "mdy"}
    fields |= {"YM": "ym", "MY": "my", "Ymn": "y_m", "Yqn": "y_q", "qnY": "_qy", "nqY": "q_y", "Ywn": "y_w"}
    fields |= {"qnn": "_qy", "nqn": "q_y"}
    if re.search(r"\d[-/.年]\s?\d", text):
        fields |= {"Yn": "ym", "nY": "my"}
    if re.search(r"[-']\d\d$", text):
        fields["Mn"] = "my"
    if form not in fields or (form == "Ynn" and re.search(r"\d[ ,']\d|,", text)):
        return "", None
    part = dict(zip(fields[form], numbers, strict=True))
    if "w" in part:
        return "week", partial(date.fromisocalendar, part["y"], part["w"], 1)
    if "q" in part:
        return "quarter", partial(_day, first_year, part["y"], 3 * part["q"] - 2, 1)
    return "day" if "d" in part else "month", partial(
        _day, first_year, part["y"], part["m"], part.get("d", 1)
    )


def _day(first_year: int, year: int, month: int, day: int) -> date:
    return date(year if year > 99 else first_year + (year - first_year) % 100, month, day)


def _real(make: Callable[[], date]) -> date | None:
    try:
        return make()
    except ValueError:
        return None
