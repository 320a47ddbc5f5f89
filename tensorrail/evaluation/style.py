"""One look for every plot."""

from importlib.metadata import distribution
from typing import Any, Literal

import matplotlib
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

MODEL, ACTUAL, BASELINE = "#1f6fb4", "#30343b", "#e08214"
MAX_POINTS = 2000

# The font ships with the environment, so a plot does not depend on what the machine has installed.
font_manager.fontManager.addfont(
    str(distribution("notojp-matplotlib").locate_file("notojp_matplotlib/fonts/NotoSansCJKjp-Regular.otf"))
)
matplotlib.rcdefaults()
matplotlib.rcParams.update(
    {
        "font.family": ["DejaVu Sans", "Noto Sans CJK JP"],
        "text.parse_math": False,  # A column may be named "$ sold, $ paid".
        "date.converter": "concise",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlelocation": "left",
        "axes.formatter.useoffset": False,
        "legend.frameon": False,
    }
)


def figure(width: float = 7, height: float = 4.2, rows: int = 1, columns: int = 1) -> tuple[Figure, Any]:
    """A figure and its flat array of axes."""
    drawing = Figure(figsize=(width, height), layout="tight")
    return drawing, drawing.subplots(rows, columns, squeeze=False).ravel()


def log_scale(axes: Any, which: Literal["x", "y"]) -> None:
    """A log axis would label itself in math text, which is turned off."""
    axes.set(**{f"{which}scale": "log"})
    axis = getattr(axes, f"{which}axis")
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())
