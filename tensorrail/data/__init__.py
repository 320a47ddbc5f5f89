"""Reading, calendars, splits, leaks and storage. Nothing here needs TensorFlow."""
