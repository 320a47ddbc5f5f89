"""The `tensorrail` command line."""
