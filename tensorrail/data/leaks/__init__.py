"""Find columns that give the target away, from training rows alone."""
