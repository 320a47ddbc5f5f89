"""Using a finished model. No stage depends on this."""
