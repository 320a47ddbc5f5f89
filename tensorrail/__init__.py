"""The installed launcher. Everything else lives in the workspace."""
