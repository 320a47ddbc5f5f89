"""Small models of each task, behind a real server on 127.0.0.1."""

import threading
from contextlib import contextmanager
from types import SimpleNamespace

import httpx
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from tensorrail.data.sources.load import load_source
from tensorrail.production.serving.catalog import Catalog
from tensorrail.production.serving.guard import Limits
from tensorrail.production.serving.listening import listen, url_of
from tensorrail.production.serving.server import new_server
from tensorrail.settings.params import parse_source
from tests.tasks.conftest import trained  # noqa: F401

TRAIN = {"steps": 20, "learning_rate": 0.05}


class Given(dict):
    """A source of models that are in memory."""

    names = dict.keys

    def version(self, name):
        return "1"

    def load(self, name):
        return "1", self[name]


@contextmanager
def running(catalog, **limits):
    with listen("127.0.0.1", 0) as listener:
        server = new_server(catalog, Limits(**limits))
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        try:
            with httpx.Client(base_url=url_of(listener), trust_env=False, timeout=60) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def serve():
    return running


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("served"), np.random.default_rng(0)
    homes = pd.DataFrame(
        {
            "HomeID": [f"H-{number}" for number in range(300)],
            "area": random.uniform(40, 160, 300).round(1),
            "<b>zone</b>": random.choice(["north", "south", "01234"], 300),
            "garden": random.random(300) < 0.5,
        }
    )
    homes.assign(price=3 * homes["area"] + 40 * homes["garden"]).to_csv(folder / "homes.csv", index=False)
    days = pd.date_range("2024-01-01", periods=63)
    sales = pd.concat(
        pd.DataFrame({"day": days.astype(str), "shop": shop, "event": np.where(days.day % 3, "none", "fair")})
        for shop in "ab"
    )
    sales["sold"] = np.where(sales.index < 60, random.normal(50, 5, len(sales)).round(1), np.nan)
    sales.to_csv(folder / "sales.csv", index=False)
    for number in range(60):
        pixels = random.integers(0, 60, (8, 8), np.uint8)
        pixels[:, 4 * (number % 2)] = 255
        (folder / "bars" / f"side {number % 2}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / "bars" / f"side {number % 2}" / f"{number}.png")
    return SimpleNamespace(folder=folder, homes=homes, sales=sales.reset_index(drop=True))


@pytest.fixture(scope="session")
def models(data, trained):  # noqa: F811
    def fit(file, model, window=None, **source):
        dataset = load_source(parse_source({"path": str(data.folder / file), **source}), note=lambda _: None)
        return trained(dataset, {"kind": model}, TRAIN, window)[0]

    series = {"kind": "series", "time": "day", "target": "sold", "group": "shop", "known": ["event"]}
    return Given(
        homes=fit("homes.csv", "linear", kind="table", target="price"),
        sales=fit("sales.csv", "global", {"length": 14, "horizon": 3, "padded": True}, **series),
        bars=fit("bars", "linear", kind="images", size=8, color=False),
    )


@pytest.fixture(scope="session")
def catalog(models):
    (catalog := Catalog(models)).all()
    return catalog


@pytest.fixture(scope="session")
def client(catalog):
    with running(catalog) as client:
        yield client
