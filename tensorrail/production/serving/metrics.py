"""What a server tells Prometheus."""

import time
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tensorrail.production.serving.catalog import Catalog

SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class Metrics(Collector):
    def __init__(self, catalog: Catalog) -> None:
        self.catalog, self.registry = catalog, CollectorRegistry()
        self.requests = Counter(
            "tensorrail_requests", "Requests for predictions.", ["model", "status"], registry=self.registry
        )
        self.seconds = Histogram(
            "tensorrail_request_seconds",
            "Time to answer.",
            ["model"],
            registry=self.registry,
            buckets=SECONDS,
        )
        self.rows = Counter("tensorrail_predictions", "Rows answered.", ["model"], registry=self.registry)
        ProcessCollector(registry=self.registry)
        self.registry.register(self)

    def collect(self) -> Iterator[Metric]:
        models = GaugeMetricFamily(
            "tensorrail_model", "The version that answers.", labels=["model", "version"]
        )
        for served in self.catalog.held.values():
            models.add_metric([served.name, served.version], 1)
        yield models
        yield GaugeMetricFamily(
            "tensorrail_models_not_loaded", "Models that should answer and can't.", len(self.catalog.problems)
        )


class Counting:
    """Counts requests for predictions, those that the guard refuses too."""

    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self.app, self.metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST":
            return await self.app(scope, receive, send)
        start, name = time.perf_counter(), scope["path"].removeprefix("/models/").removesuffix("/predict")

        async def count(message: Message) -> None:
            if message["type"] == "http.response.start":
                model = name if name in self.metrics.catalog.held else ""  # Callers must not add labels.
                self.metrics.requests.labels(model, message["status"]).inc()
                if message["status"] == 200:
                    self.metrics.seconds.labels(model).observe(time.perf_counter() - start)
            await send(message)

        await self.app(scope, receive, count)
