"""Splitting, scaling and the search for leaks."""
