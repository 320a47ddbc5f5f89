"""Published weights, which are stored once and shared by every model that uses them."""
