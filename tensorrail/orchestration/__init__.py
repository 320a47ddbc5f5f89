"""The processes behind the flows: the parallel build, Prefect's server and its worker.

Nothing here imports Prefect until it has to, so that work starts while Prefect is still loading.
"""
