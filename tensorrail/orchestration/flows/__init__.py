"""The parts of the flows in `pipelines/`. Enter a Prefect server before importing one."""
