"""The five stages. Each loads its inputs, calls the library and saves the result."""

import time

# Taken before any other module is read, so that a stage can tell which were edited while it ran.
STARTED = time.time_ns()
