"""`tensorrail serve`: models over HTTP, with the answers of `predict`."""
