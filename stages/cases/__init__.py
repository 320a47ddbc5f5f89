"""Which cases an experiment has, and which losses suit them. Nothing here needs TensorFlow."""
