"""The members that are made for tables, and the features that they share."""
