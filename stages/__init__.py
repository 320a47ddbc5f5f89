"""The five stages, and the subpackages that do their work."""
