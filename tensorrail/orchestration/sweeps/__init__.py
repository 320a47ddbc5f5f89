"""Sweeps: what to try, how a Dask worker trains it, and how the trials are ranked."""
