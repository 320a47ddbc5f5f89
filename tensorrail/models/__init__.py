"""The Predictor, its members, and their training."""
