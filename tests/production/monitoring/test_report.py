"""The page, from made-up inputs."""

import base64
import shutil

import numpy as np
import pandas as pd
import pytest

from tensorrail.data.sources.columns import series_dataset
from tensorrail.data.storage.dataset import Scaling
from tensorrail.data.storage.windows import Windowing
from tensorrail.models.card import Card, MemberCard
from tensorrail.production.history import Entry, History
from tensorrail.production.monitoring import chart
from tensorrail.production.monitoring.drift import Drift
from tensorrail.production.monitoring.exhibits import Exhibits
from tensorrail.production.monitoring.page import render
from tensorrail.production.monitoring.reference import Reference
from tensorrail.production.monitoring.status import Status
from tensorrail.production.monitoring.truth import moments

TEXT = '</script><img src=x onerror="alert(1)"><!--{{ 7*7 }}'
VERSION = "0123456789ab"


def chart_of(series, steps, rows=60):
    """Series n has the value n, and is forecast as n + 0.5."""
    days, numbers = pd.date_range("2024-01-01", periods=rows + steps), np.arange(series)
    regions = np.array(["North", TEXT], object)[numbers % 2]
    items = np.array([f"Item {number:05} of the catalogue" for number in numbers], object)
    past = pd.DataFrame(
        {"case": (regions + " / " + items).repeat(rows), "shown": np.tile(days[:rows], series)}
    )
    past = past.assign(time=moments(past.shown), actual=1.0 * numbers.repeat(rows))
    keys = {"region": regions.repeat(steps), "item": items.repeat(steps), "day": np.tile(days[rows:], series)}
    middle = numbers.repeat(steps) + 0.5
    return chart.chart_data(
        pd.DataFrame(keys).assign(forecast=middle, lower_80=middle - 1, upper_80=middle + 1), 2, past
    )


def status_of(**schema):
    days = pd.date_range("2024-01-01", periods=30).to_numpy()
    card = Card(
        schema=series_dataset({TEXT: np.arange(30.0)}, days, time="day").schema.model_copy(update=schema),
        scaling=Scaling(),
        windowing=Windowing(length=28, horizon=14),
        members={"theta": MemberCard(kind="theta")},
        loss="absolute",
        settings={},
        libraries={},
    )
    history = History(
        [Entry(action="promoted", version=VERSION, experiment="e", in_use_before=None, reason=TEXT)]
    )
    moved = Drift(TEXT, {TEXT: TEXT}, True, {TEXT: {TEXT: TEXT}})
    return Status("sales", VERSION, card, Reference(rows=1, source=TEXT), history, None, None, TEXT, moved)


def page_of(data):
    return render(status_of(), Exhibits(data, build=VERSION, worst=pd.DataFrame({TEXT: [TEXT]})))


def test_users_text_stays_text():
    page = page_of(chart_of(4, 3))
    assert "<img" not in page and "<!--" not in page and page.count("</script>") == 2 and "7*7" in page


def test_images_wait_for_no_live_score_or_drift():
    assert [each.topic for each in status_of().assessments] == ["In testing", "In use", "New data"]
    assert [each.topic for each in status_of(image_shape=[8, 8, 1]).assessments] == ["In testing"]


def test_the_totals_keep_the_series_that_do_not_fit(monkeypatch):
    monkeypatch.setattr(chart, "BUDGET", 3000)
    data = chart_of(10, 3)
    name, _, rows, columns, low, high = data["lines"][0]
    assert (name, columns, low, high) == ("Total of all 10 series", 1, 45, 50) and data["left_out"]
    codes = np.frombuffer(base64.b64decode(data["values"]), "<u2")
    assert codes[: rows + 3].tolist() == [0] * rows + [chart.GAP - 1] * 3


def test_a_forecast_stands_without_its_history():
    assert [line[2] for line in chart_of(2, 3, rows=0)["lines"]] == [0] * 7


@pytest.mark.browser
@pytest.mark.parametrize(("steps", "whole"), [(28, True), (90, False)])
def test_a_phone_finds_one_of_10000_series_with_no_network(tmp_path, steps, whole):
    from playwright.sync_api import expect, sync_playwright

    data = chart_of(10_000, steps)
    (file := tmp_path / "report.html").write_text(page_of(data), "utf-8")
    assert file.stat().st_size < 5_000_000 and (not data["left_out"]) == whole
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, faults = browser.new_page(viewport={"width": 360, "height": 740}, offline=True), []
        for event in ("pageerror", "console", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.on("request", lambda request: request.url == file.as_uri() or faults.append(request.url))
        page.goto(file.as_uri())
        expect(page.locator("#sum")).to_contain_text("on average 50,000,000")
        page.get_by_role("searchbox").fill("item 09001")
        page.get_by_role("combobox").select_option(index=0)
        expect(page.locator("option:checked")).to_contain_text(TEXT)
        page.get_by_text("As a table").click()
        expect(page.locator("#forecast tbody tr").first.locator("td")).to_have_text(
            ["2024-03-01", "9,001.5", "9,000.5", "9,002.5"]
        )
        assert page.locator("svg .band").count() == 1 and not page.locator("img").count() and not faults
        assert page.evaluate("document.documentElement.scrollWidth") == 360
