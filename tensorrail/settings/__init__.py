"""`params.yaml` as frozen, typed objects. Nothing here imports a numerical library."""
