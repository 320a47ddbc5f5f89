"""Using a saved model: on new files, or as a SavedModel. No stage depends on this."""
