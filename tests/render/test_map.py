"""What the map's file holds. `test_map_chromium.py` tests what it does."""

import html
import json
import re
from pathlib import Path

import numpy as np
import pandas
import pytest
import shapely

from hdbgeo import find_stops
from hdbgeo.lengths import to_metres
from hdbgeo.parameters import check_parameters
from hdbgeo.render.map.outlines import pack_footprints
from hdbgeo.render.map.steps import slider_steps
from tests.places import ROOT, SAMPLE, around
from tests.program import csv_rows, hdbgeo
from tests.render.maps import HOSTILE, ORIGIN, rides, write_map


def data_in(text=None):
    text = text or Path("map.html").read_text("utf-8")
    return json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', text)[1])


def test_no_ride_and_no_folder_is_in_the_page_by_default():
    page = hdbgeo("cluster", SAMPLE / "pickups.csv", "--map", "-").stdout
    data = data_in(page.decode())
    assert data["points"] is None and all(view["stop_of"] == [] for view in data["views"])
    assert data["inputs"] == ["pickups.csv"] and b"sample_data" not in page
    assert data["dates"] == ["2026-03-02"] * 2
    assert not re.search(rb"2026-03-02[^\"]", page) and b"openfreemap" not in page
    assert page.startswith(b"<!doctype html>")
    assert b'<meta name="hdbgeo-points" content="1100">' in page[:1000]
    assert (ROOT / "hdbgeo/render/map/vendor/LICENSE.txt").read_bytes() in page


def test_each_step_of_the_slider_is_what_its_option_gives():
    hdbgeo("cluster", SAMPLE / "pickups.csv", "--eps", "11ft", "--map", "map.html")
    view = data_in()["views"][1]
    option = "--eps", view["step"]["spelled"]
    hdbgeo("cluster", SAMPLE / "pickups.csv", *option, "--centroids", "a.csv")
    rows = csv_rows("a.csv")
    assert option[1] == "2.2ft" and len(rows) > 14
    assert view["columns"]["cluster"] == [row["cluster"] for row in rows]
    for name in "count", "lat", "lon":
        assert view["columns"][name] == pytest.approx([float(r[name]) for r in rows], abs=1e-7)


@pytest.mark.parametrize(
    ("given", "steps"),
    [
        ({}, "0m 1m 2m 3m 5m 10m 15m 25m"),
        ({"eps": 0}, "0m 1m 2m 3m 5m 10m 15m 25m"),
        ({"eps": "50km"}, "0km 10km 20km 30km 50km 100km 150km 250km"),
        ({"eps": "11ft"}, "0ft 2.2ft 4.4ft 6.6ft 11ft 22ft 33ft 55ft"),
        ({"eps": "12.34m", "max_eps": "30m"}, "0m 2.5m 4.9m 7.4m 12.34m 25m"),
        ({"eps": "0.2mm"}, "0m 0.00012m 0.0002m 0.0004m 0.0006m 0.001m"),
    ],
)
def test_the_steps_suit_the_eps(given, steps):
    found = slider_steps(check_parameters(**given))
    assert [step.spelled for step in found] == steps.split()
    assert [step.eps for step in found] == pytest.approx(list(map(to_metres, steps.split())))


def test_hours_and_dates_follow_the_local_clock_and_the_weights():
    frame = rides(("a", 0, 0, 6)).assign(
        time=["2026-03-02T07:10:11Z"] * 4 + ["2026-03-02T23:30:12Z", None], n=[1, 1, 1, 2, 7, 1]
    )
    write_map(frame, timezone="Europe/Warsaw", weight="n", kind="points")
    data = data_in()
    hours = data["views"][0]["hours"]
    assert hours["clock"] == "Europe/Warsaw" and data["dates"] == ["2026-03-02", "2026-03-03"]
    assert {hour: n for hour, n in enumerate(hours["counts"][0]) if n} == {8: 5, 0: 7}
    assert data["views"][0]["columns"]["last_seen"] == ["2026-03-03"] and data["total"] == 13
    assert ":10:11" not in json.dumps(data)


@pytest.mark.parametrize(
    ("time", "dates", "at_nine"),
    [
        ("2026-03-02 09:30", ["2026-03-02"] * 2, 8),
        ("2026-03-02", ["2026-03-02"] * 2, None),
        ("03/04/2026 09:30", None, None),
    ],
)
def test_cluster_shows_the_times_that_are_beyond_doubt(time, dates, at_nine):
    frame = rides(("a", 0, 0, 9), ("b", 500, 0, 5)).assign(time=time)
    frame.loc[0, ["lat", "time"]] = np.nan, time.replace("09:", "11:")
    frame.to_csv("in.csv", index=False)
    hdbgeo("cluster", "in.csv", "--map", "map.html")
    data = data_in()
    hours = data["views"][data["own"]]["hours"]
    assert data["dates"] == dates and (hours and hours["counts"][0][9]) == at_nine
    hdbgeo("cluster", "-", "--map", "map.html", stdin=Path("in.csv").read_bytes())
    assert data_in()["inputs"] == ["standard input"]


@pytest.mark.parametrize(("points", "last"), [(False, []), (True, [(2, 1, 1)])])
def test_a_flow_of_one_trip_is_a_single_ride(points, last):
    start = rides(("a", 0, 0, 9), ("a", 0, 0, 5), ("c", 0, 400, 1))
    end = rides(("b", 400, 0, 9), ("c", 0, 400, 5), ("b", 400, 0, 1))
    write_map(start.add_prefix("start_").join(end.add_prefix("end_")), points=points)
    flows = data_in()["views"][0]["flows"]
    found = list(zip(flows["origin"], flows["destination"], flows["count"], strict=True))
    assert found == [(0, 1, 9), (0, 2, 5), *last]


def test_tracks_give_away_no_path_and_no_vehicle():
    one_run = np.concatenate([[east] * 8 + [east + 150, east + 300] for east in (900, 0, 450)])
    east = np.tile(one_run, 12) + np.random.default_rng(0).normal(0, 0.5, 12 * len(one_run))
    lat, lon = around(ORIGIN, east, np.zeros(len(east)))
    time = pandas.date_range("2026-03-02", periods=len(east), freq="20s")
    vehicle = np.repeat([f"secret-{n}" for n in range(12)], len(one_run))
    frame = pandas.DataFrame({"lat": lat, "lon": lon, "time": time, "vehicle": vehicle})
    write_map(frame, points=True, kind="tracks")
    halts = data_in()["points"]["lon"]
    assert len(halts) == 36 and halts == sorted(halts)
    assert "secret" not in json.dumps(data_in())


def test_footprints_may_be_missing_empty_or_cut_at_the_antimeridian():
    cut = shapely.MultiPolygon([shapely.box(179.9, 0, 180, 1), shapely.box(-180, 0, -179.9, 1)])
    shapes = np.array([None, cut, shapely.Polygon()])
    packed = pack_footprints(shapes, np.zeros(4), np.full(4, 179.95))
    assert packed.stop_starts.tolist() == [0, 0, 2, 2, 2]
    assert packed.ring_starts.tolist() == [0, 5, 10]
    assert set(packed.east.tolist()) == {-50_000, 50_000, 150_000}


def test_a_notebook_gets_the_map_without_rides():
    shown = find_stops(rides((HOSTILE, 0, 0, 9)), name="place")._repr_html_()
    assert shown.count("<") == 2 and 'sandbox="allow-scripts"' in shown
    data = data_in(html.unescape(shown))
    assert data["views"][0]["columns"]["stop_name"] == [HOSTILE] and data["points"] is None
