"""Metrics, tests of chance, and what `evaluate` writes."""
