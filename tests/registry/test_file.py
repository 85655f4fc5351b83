"""The file outlives other programs, and older versions of ours."""

import json
import shutil
import subprocess
from pathlib import Path

import geopandas
import pytest

import hdbgeo
from tests.program import features
from tests.registry.logs import FEED, REGISTRY, enter, rides, stored, total

VERSION_1 = Path(__file__).parent / "version_1"


def by_geopandas():
    geopandas.read_file(REGISTRY).to_file(REGISTRY)


def by_geopackage():
    geopandas.read_file(REGISTRY).to_file("copy.gpkg")
    geopandas.read_file("copy.gpkg").to_file(REGISTRY)


def by_ogr2ogr():
    if not shutil.which("ogr2ogr"):
        pytest.skip("ogr2ogr is not installed")
    subprocess.run(["ogr2ogr", "copy.geojson", REGISTRY], check=True, capture_output=True)
    shutil.move("copy.geojson", REGISTRY)


@pytest.mark.parametrize("save", [by_geopandas, by_geopackage, by_ogr2ogr])
@pytest.mark.parametrize("has_feed", [False, True])
def test_it_survives_being_saved(save, has_feed):
    Path("stops.txt").write_text(FEED)
    days = [
        rides({0: 40, 300: 30, 600: 8}, day).assign(hour=["08:00", "09:00"] * 39) for day in (0, 1)
    ]
    enter(days[0], by="hour", known="stops.txt" if has_feed else None)
    shutil.copy(REGISTRY, "untouched.geojson")
    save()
    saved = Path(REGISTRY).read_bytes()
    enter(days[0], by="hour")
    assert Path(REGISTRY).read_bytes() == saved
    found = enter(days[1], by="hour")
    expected = hdbgeo.find_stops(days[1], by="hour", registry="untouched.geojson")
    assert found.stops.equals(expected.stops) and found.registry == expected.registry
    assert total() == 156 and (not has_feed or stored("zone_id")["007"] == "01")


def test_without_its_state_it_keeps_its_stops_and_their_counts():
    enter(rides({0: 40, 300: 30}))
    geopandas.read_file(REGISTRY).drop(columns="hdbgeo_state").to_file(REGISTRY)
    with pytest.warns(hdbgeo.HdbgeoWarning, match="lost its hdbgeo_state"):
        enter(rides({0: 40, 300: 30}))
    enter(rides({0: 40, 300: 30, 600: 20}, 1))
    assert stored("total_count") == {1: 80, 2: 60, 3: 20}


@pytest.mark.parametrize("save", [None, by_geopandas, by_ogr2ogr])
@pytest.mark.parametrize(("name", "new_id"), [("found", 5), ("own", "hdbgeo-103"), ("grouped", 5)])
def test_version_1_opens_whole(name, new_id, save):
    """The files were written by version 1, from `rides({0: 40, 300: 30, ...})`, and then edited."""
    shutil.copy(VERSION_1 / f"{name}.geojson", REGISTRY)
    before = features(REGISTRY)
    if save:
        save()
    by = "hour" if name == "grouped" else None
    enter(rides({5000: 20}, 9).assign(hour="08:00"), by=by)
    *after, new = features(REGISTRY)
    assert new["properties"]["stop_id"] == new_id
    assert json.loads(Path(REGISTRY).read_text())["hdbgeo_registry"]["version"] == 2
    for old, now in zip(before, after, strict=True):
        was, has = old["properties"], now["properties"]
        assert now["geometry"]["coordinates"] == pytest.approx(
            old["geometry"]["coordinates"], abs=1e-13
        )
        assert has["state"] == ("lapsed" if "merged_into" in was else "active")
        for key in {"stop_id", "stop_name", "zone", "first_seen", "total_count"} & was.keys():
            assert has[key] == was[key]
        assert has.get("state_1") == was.get("state") and has["days_seen"] == was.get(
            "runs_seen", 0
        )
    found = enter(rides({0: 40, 300: 30}, 10).assign(hour="08:00"), by=by)
    assert found.registry["new_stops"] == 0


def test_a_run_that_version_1_has_counted_is_not_counted_again():
    shutil.copy(VERSION_1 / "found.geojson", REGISTRY)
    log = rides({0: 40, 9: 10, 300: 30, 600: 5})
    before = Path(REGISTRY).read_bytes()
    hdbgeo.register(hdbgeo.cluster(log.lat, log.lon, eps=3).centroids, REGISTRY)
    assert Path(REGISTRY).read_bytes() == before
