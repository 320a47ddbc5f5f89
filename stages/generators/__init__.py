"""Synthetic data. Each file has `generate(rows, noise, random)`, which returns named columns."""
