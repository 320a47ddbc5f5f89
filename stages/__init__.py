"""The five stages, and the subpackages that do their work."""

import time

# Taken before any other module is read, so that a stage can tell which were edited while it ran.
STARTED = time.time_ns()
