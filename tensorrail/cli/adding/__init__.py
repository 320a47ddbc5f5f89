"""Bringing data into a workspace, and taking experiments out of it."""
