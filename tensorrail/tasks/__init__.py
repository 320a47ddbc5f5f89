"""What is particular to tables, images and series. `register.py` explains the layout."""
