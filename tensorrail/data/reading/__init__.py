"""The one reader of table files, shared by `inspect`, `ingest`, `add` and `predict`."""
