"""What decides how many features a column gives. `add` reads this without TensorFlow."""

FEW_CATEGORIES = 12  # A column with more also gets its means of the target.
DATE_PARTS = ("hour", "weekday", "day", "month")
