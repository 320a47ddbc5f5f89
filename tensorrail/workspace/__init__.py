"""A workspace's files: where they are, how a stage writes them, and how a release lays them out."""
