"""Scores and naive baselines. Nothing here draws."""
