"""The networks: built from the `model` section, and all that prediction needs."""
