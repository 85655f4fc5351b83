"""From a file of raw tracks to stops, as the command and Python give them."""

import json
import os
from pathlib import Path

import numpy as np
import pandas
import pytest

import hdbgeo
from tests.places import around
from tests.program import csv_rows, features
from tests.program import hdbgeo as command

TOWN = (47.3712, 8.5433)
# Metres along a road, and the seconds for which a van stands there.
ROUND = [(600, 420), (1500, 40), (2400, 600), (3500, 360)]
ADDRESSES = [metres for metres, seconds in ROUND if seconds >= 300]
VANS = [f"ZH-secret-{number}" for number in range(5)]


@pytest.fixture(scope="module")
def log():
    """Five vans make the same round at 10 m/s, with a fix every five seconds."""
    rng = np.random.default_rng(0)
    metres = np.repeat([0, *(at for at, _ in ROUND), 4200], [1, *[2] * len(ROUND), 1])
    waits = np.zeros(len(metres))
    waits[2::2] = [seconds for _, seconds in ROUND]
    passed = metres / 10 + waits.cumsum()
    seconds = np.arange(0, passed[-1], 5)
    parts = []
    for hour, van in enumerate(VANS):
        east, north = rng.normal(0, 1.5, (2, len(seconds)))
        lat, lon = around(TOWN, np.interp(seconds, passed, metres) + east, north)
        time = pandas.Timestamp("2026-05-04 07:00") + pandas.to_timedelta(
            seconds + hour * 3600, "s"
        )
        parts.append(pandas.DataFrame({"vehicle": van, "time": time, "lat": lat, "lon": lon}))
    return pandas.concat(parts, ignore_index=True).round({"lat": 7, "lon": 7})


def metres_along(lon):
    per_degree = 1 / (around(TOWN, [1.0], [0.0])[1][0] - TOWN[1])
    return np.sort((np.array(lon, float) - TOWN[1]) * per_degree)


def test_a_long_least_stay_finds_the_addresses_and_puts_their_fixes_there(log):
    found = hdbgeo.find_stops(log, min_stay="5min")
    assert found.kind == "tracks"
    assert metres_along(found.stops.lon) == pytest.approx(ADDRESSES, abs=3)
    stops = found.stops.sort_values("lon")
    assert stops.vehicles.tolist() == [5] * 3 and stops.days.tolist() == [1] * 3
    assert stops.heading.isna().all()  # an address is one place, from whichever way one comes
    assert stops.dwell_median_s.tolist() == pytest.approx([420, 600, 360], abs=10)
    rows = found.rows
    for stay in found.stays.itertuples():
        inside = rows[(rows.vehicle == stay.vehicle) & rows.time.between(stay.start, stay.end)]
        assert set(inside.stop_id) == {stay.stop_id}
    assert rows.stop_id.count() == (found.stays.duration_s / 5 + 1).sum()


def test_stays_alone_are_those_of_the_whole_job(log):
    alone = hdbgeo.find_stays(log.sample(frac=1, random_state=0), min_stay="30s")
    whole = hdbgeo.find_stops(log, min_stay="30s").stays
    assert len(alone) == len(VANS) * len(ROUND)
    assert alone.heading.tolist() == pytest.approx([90] * len(alone), abs=10)
    pandas.testing.assert_frame_equal(alone, whole.drop(columns="stop_id"))


def test_no_output_tells_of_a_vehicle_unless_it_is_asked_for(log):
    log.to_csv("vans.csv", index=False)
    command("stops", "vans.csv")
    done = command("stops", "vans.csv", "--map", "map.html", "--summary", "summary.json")
    assert "taken as tracks" in done.stderr
    written = sorted(set(os.listdir()) - {"vans.csv"})
    assert written == ["map.html", "summary.json", "vans.stops.geojson"]
    assert not any("ZH-secret" in Path(name).read_text() for name in written)
    assert "ZH-secret" not in done.stderr
    assert json.loads(Path("summary.json").read_text())["kind"] == "tracks"

    command("stops", "vans.csv", "-o", "rows.csv", "--stays", "stays.csv", "--min-stay", "5min")
    assert len(csv_rows("rows.csv")) == len(log)
    stays = csv_rows("stays.csv")
    assert {"vehicle", "start", "end", "duration_s", "lat", "lon", "stop_id"} <= set(stays[0])
    assert sorted(stay["vehicle"] for stay in stays) == sorted(VANS * len(ADDRESSES))


@pytest.mark.parametrize("layout", ["shuffled", "file per van", "one van"])
def test_the_layout_of_a_log_does_not_move_its_stops(log, layout):
    if layout == "shuffled":
        mixed = pandas.concat([log, log[::7]]).sample(frac=1, random_state=1)
        parts = [mixed[0::2], mixed[1::2]]
    elif layout == "file per van":
        parts = [part.drop(columns="vehicle") for _, part in log.groupby("vehicle")]
    else:
        parts = [log.drop(columns="vehicle")]
    names = [f"part{number}.csv" for number in range(len(parts))]
    for name, part in zip(names, parts, strict=True):
        part.to_csv(name, index=False)
    command("stops", *names, "--min-stay", "5min", "--stops", "stops.geojson")
    found = [stop["properties"]["lon"] for stop in features("stops.geojson")]
    assert sorted(found) == sorted(hdbgeo.find_stops(log, min_stay="5min").stops.lon)


def test_pick_ups_with_a_vehicle_and_a_time_are_not_tracks(log):
    rng = np.random.default_rng(2)
    rides = log.sample(200, random_state=2).assign(
        time=pandas.Timestamp("2026-05-04") + pandas.to_timedelta(rng.integers(0, 1e5, 200), "s")
    )
    assert hdbgeo.find_stops(rides).kind == "points"


def test_tracks_without_a_time_name_the_option(log):
    log.drop(columns="time").to_csv("vans.csv", index=False)
    assert "--time" in command("stops", "vans.csv", "--kind", "tracks", status=1).stderr
