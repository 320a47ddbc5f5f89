"""What the stages hand to each other, and where it is kept."""
