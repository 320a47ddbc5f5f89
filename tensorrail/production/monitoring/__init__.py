"""What a model in use has issued, how that turned out, whether its data has moved, and its report."""
