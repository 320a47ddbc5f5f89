"""The Prefect flows. Enter a server from `pipelines.orchestration.server` before importing one."""
