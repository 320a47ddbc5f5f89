"""What is particular to tables, images and series."""
