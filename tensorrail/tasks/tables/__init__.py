"""Regression and classification of a table's rows."""
