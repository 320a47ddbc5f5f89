"""Members that forecast the quantiles of a series.

Each takes raw spans [cases, length + horizon, columns + 1], as `tasks/series/spans.py` cuts them, and
answers [cases, horizon, levels] in the target's own units.
"""
