"""The parts of `tensorrail inspect`."""
