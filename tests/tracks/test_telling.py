"""Tracks, or pick-ups with a vehicle and a time?"""

import numpy as np
import pyarrow.parquet as pq
import pytest

from benchmarks.ride_log import ride_log, to_lat_lon
from benchmarks.track_log import ORIGIN, journey, record, rows_of, van_rounds
from benchmarks.tracks import CITIES, city
from hdbgeo.tracks.records import Fixes
from hdbgeo.tracks.telling import looks_like_tracks
from tests.places import SAMPLE, public
from tests.tracks.logs import buses, fixes_in, in_parts


def told(fixes):
    """The answer, which must be the same in any order and in any parts."""
    order = np.random.default_rng(0).permutation(len(fixes.lat))
    answer = looks_like_tracks(*in_parts(fixes, 1))
    assert looks_like_tracks(*in_parts(rows_of(fixes, order), 3)) is answer
    return answer


def log_of(east, north, waits):
    vehicle = np.arange(len(east), dtype=np.int32) // 200
    return Fixes(*to_lat_lon(east, north, ORIGIN), np.cumsum(waits), vehicle)


@pytest.mark.parametrize("interval", [1, 10, 60, 300])
def test_a_van_at_any_rate(interval):
    assert told(record([van_rounds()[0]], interval, error_m=5)) is True


@pytest.mark.parametrize("metres", [10, 100, 500])
def test_fixes_that_distance_triggers(metres):
    fixes = record([van_rounds()[0]], 1)
    assert told(rows_of(fixes, np.diff(np.cumsum(fixes.speed) // metres, prepend=-1) > 0)) is True


def test_buses_with_lost_fixes_and_a_parked_car():
    fixes = buses()
    assert told(rows_of(fixes, np.random.default_rng(0).random(len(fixes.lat)) < 0.2)) is True
    assert told(record([journey([(0, 0, 9000)])])) is True


def test_the_sample_town():
    assert told(fixes_in(SAMPLE / "tracks.csv", "vehicle")) is True
    assert told(fixes_in(SAMPLE / "pickups.csv")) is False
    assert told(fixes_in(SAMPLE / "pickups.csv", "place")) is False


@pytest.mark.parametrize("vehicle", ["vehicle", None])
@pytest.mark.parametrize("rows", [1, 5, 60, 1000, 20_000, 200_000])
def test_ride_logs(rows, vehicle):
    assert told(fixes_in(ride_log(rows)[0], vehicle)) is False


@pytest.mark.parametrize("minutes", [(3, 8), (2, 20), (5, 5)])
def test_taxis(minutes):
    rng = np.random.default_rng(0)
    assert told(log_of(*rng.normal(0, 1500, (2, 2000)), rng.uniform(*minutes, 2000) * 60)) is False


def test_pickups_whose_times_are_rounded():
    fixes = fixes_in(ride_log(20_000)[0])
    assert told(fixes._replace(seconds=fixes.seconds // 300 * 300)) is False


def test_a_taxi_that_picks_up_near_its_last_fare():
    rng = np.random.default_rng(0)
    east, north = np.cumsum(rng.normal(0, 1000, (2, 2000)), axis=1)
    assert told(log_of(east, north, rng.uniform(180, 600, 2000))) is False


@pytest.mark.parametrize(("error_m", "riders"), [(0, 1.5), (3, 4), (3, 15)])
def test_taps_on_buses(error_m, riders):
    rng = np.random.default_rng(0)
    stop = np.repeat(np.arange(500), rng.poisson(riders, 500))
    waits = np.diff(stop, prepend=0) * rng.uniform(60, 120, len(stop)) + rng.integers(
        2, 5, len(stop)
    )
    east, north = rng.normal([stop % 40 * 400, 0 * stop], error_m)
    assert told(log_of(east, north, waits)) is False


def test_single_rows_along_a_route_at_no_steady_rate_cannot_be_told():
    rng = np.random.default_rng(0)
    east = np.cumsum(rng.uniform(200, 1500, 400))
    assert told(log_of(east, 0 * east, rng.uniform(60, 400, 400))) is None


@pytest.mark.parametrize("name", CITIES)
def test_public_tracks(name):
    public("tracks")
    assert told(city(name)[0]) is True


@pytest.mark.parametrize(
    "name",
    ["truth/austin_bus_standstill_points", "real/nyc_yellow_pickups", "real/austin_bus_pings"],
)
def test_public_points(name):
    assert told(fixes_in(pq.read_table(public(f"{name}.parquet")))) is False
