"""Logs and lists along one street. A place is so many metres east."""

import numpy as np
import pandas

import hdbgeo
from tests.places import along_parallel
from tests.program import features

REGISTRY = "stops.geojson"
FEED = """\
stop_id,stop_name,stop_lat,stop_lon,location_type,parent_station,zone_id,agency_note
S,Market,10.000000,20.000000,1,,,
007,"Market, bay 1",10.000020,20.000010,0,S,01,+15 walkway
E,Gate,10.000000,20.000005,2,S,,
N,,,,3,S,,
-12_A,Hill,10.02,20.02,,,1.0,
"""


def rides(places, day=0, seed=0):
    """`places` has the rides at each. They are spread over the day, counted from 2 March 2026."""
    rng = np.random.default_rng([day, seed])
    metres = np.repeat(list(places), list(places.values()))
    lat, lon = along_parallel(metres + rng.uniform(-2, 2, len(metres)))
    seconds = rng.integers(0, 86_400, len(lat)) + day * 86_400
    time = np.datetime64("2026-03-02", "s") + seconds
    return pandas.DataFrame(
        {"time": time, "lat": lat + rng.uniform(-2e-5, 2e-5, len(lat)), "lon": lon}
    )


def listed(**places):
    lat, lon = along_parallel(list(places.values()))
    names = [f"{name} Street" for name in places]
    return pandas.DataFrame({"stop_id": list(places), "stop_name": names, "lat": lat, "lon": lon})


def enter(*logs, **options):
    """Each as a run of its own. Returns the last one's result."""
    return [hdbgeo.find_stops(log, registry=REGISTRY, **options) for log in logs][-1]


def stored(name):
    """A property of each stop, by its id."""
    every = [feature["properties"] for feature in features(REGISTRY)]
    return {stop["stop_id"]: stop.get(name) for stop in every}


def total():
    return sum(stored("total_count").values())
