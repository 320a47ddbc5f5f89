"""What is known about a series from its times alone."""
