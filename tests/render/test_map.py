import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.places import SAMPLE
from tests.program import csv_rows, hdbgeo, write_csv

HOSTILE = (
    '</script><img src=x onerror="window.attacked=1"><script>window.attacked=1</script>{{script}}'
)
BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)


@pytest.fixture
def page():
    if not BROWSER:
        pytest.skip("no Chromium on PATH, so the map is not tested in a browser")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=BROWSER, args=["--enable-unsafe-swiftshader"]
        )
        page = browser.new_page()
        page.requests, page.errors = [], []
        page.on("pageerror", lambda error: page.errors.append(error))
        page.route(
            re.compile("^https?:"),
            lambda route: (page.requests.append(route.request.url), route.abort()),
        )
        yield page
        browser.close()


def show(page, *options):
    rows = csv_rows(SAMPLE / "pickups.csv")
    columns = {axis: [row[axis] for row in rows] for axis in ("lat", "lon")}
    write_csv("in.csv", **columns, **{HOSTILE: [HOSTILE] * len(rows)})
    hdbgeo("cluster", "in.csv", "--by", "3", "--map", "map.html", *options)
    page.goto(Path("map.html").resolve().as_uri())
    wait_until_drawn(page, 14)


def wait_for(page, expression, expected):
    """Playwright's own wait uses eval, which the page forbids."""
    for _ in range(600):
        if page.evaluate(expression) == expected:
            break
        page.wait_for_timeout(100)
    assert page.evaluate(expression) == expected


def wait_until_drawn(page, stops):
    drawn = "map.queryRenderedFeatures({layers: ['stops']}).map(stop => stop.properties.index)"
    wait_for(page, f"map.getLayer('stops') && new Set({drawn}).size", stops)


def test_the_map_works_offline_and_text_stays_text(page):
    show(page, "--map-points")
    page.mouse.click(*page.evaluate("Object.values(map.project([view().lon[0], view().lat[0]]))"))
    details = page.locator(".maplibregl-popup").inner_text()
    assert details.count(HOSTILE) == 2 and "901" in details
    assert page.locator(".maplibregl-ctrl-scale").inner_text().endswith("m")
    page.locator("#slider").fill("0")
    wait_until_drawn(page, 22)
    assert page.locator("#count").inner_text() == "22 stops"
    assert page.evaluate("data.points.lat.length") == 1100
    assert page.evaluate("window.attacked") is None and page.requests == page.errors == []


def test_streets_are_asked_for_only_on_request_and_the_stops_do_not_need_them(page):
    show(page, "--basemap")
    page.get_by_text("could not be loaded").wait_for()
    assert page.requests == ["https://tiles.openfreemap.org/styles/positron"]


def test_no_ride_is_in_the_page_by_default():
    page = hdbgeo("cluster", SAMPLE / "pickups.csv", "--map", "-").stdout
    assert (
        b'"points":{"lat":[],"lon":[]}' in page
        and b"2026-03-02" not in page
        and b"openfreemap" not in page
    )


def test_the_stops_lie_on_top_of_the_streets(page):
    style = {"version": 8, "sources": {}, "layers": [{"id": "streets", "type": "background"}]}
    page.route(re.compile("positron"), lambda route: route.fulfill(json=style))
    show(page, "--basemap")
    layers = "map.getStyle()?.layers.map(layer => layer.id).join()"
    wait_for(page, layers, "streets,footprints,points,stops")
    wait_until_drawn(page, 14)
