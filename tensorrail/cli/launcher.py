"""The entry point of environments that were installed before `tensorrail.cli.main:main` became it."""

from tensorrail.cli.main import main

__all__ = ["main"]
