"""Generates the tracks of vehicles whose stays are known. Places are metres east and north."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from benchmarks.ride_log import to_lat_lon
from hdbgeo.tracks.records import Fixes

ORIGIN = 51.5366, 9.9268
CRUISE_M_S, ACCELERATION_M_S2 = 10.0, 1.0
FIXES_PER_ROUND, _INTERVAL_S, _LINES, _ROUNDS_PER_LINE = 500, 10, 250, 8


class Journey(NamedTuple):
    """The first three have an entry for each second."""

    east: np.ndarray
    north: np.ndarray
    speed: np.ndarray
    stays: np.ndarray  # rows of east, north, start and end


def journey(calls):
    """Drives straight from one (east, north, seconds of standing) to the next."""
    places, stays = [np.array([calls[0][:2]], float)], []
    for *place, standing in calls:
        here = places[-1][-1]
        if metres := np.hypot(*(place - here)):
            places.append(here + np.outer(_progress(metres), place - here))
        if standing:
            start = sum(map(len, places)) - 1
            stays.append((*place, start, start + int(standing)))
            places.append(np.tile(place, (int(standing), 1)))
    east, north = np.vstack(places).T
    speed = np.hypot(np.diff(east, append=east[-1]), np.diff(north, append=north[-1]))
    return Journey(east, north, speed, np.reshape(stays, (-1, 4)))


def _progress(metres):
    """The share of a drive that is done after each second, from rest to rest."""
    ramp_s = CRUISE_M_S / ACCELERATION_M_S2
    seconds = np.arange(max(metres / CRUISE_M_S + ramp_s, 2 * np.sqrt(metres / ACCELERATION_M_S2)))
    done = np.cumsum(np.minimum(np.minimum(seconds, seconds[::-1]) + 0.5, ramp_s))
    return done / done[-1]


def record(journeys, interval=5, error_m=2.0, seed=0, origin=ORIGIN):
    """The fixes of a vehicle for each journey, with their true speeds in m/s."""
    rng, parts = np.random.default_rng(seed), []
    for vehicle, (east, north, speed, _) in enumerate(journeys):
        at = np.arange(0, len(east), interval)
        errors = rng.normal(0, error_m, (2, len(at)))
        lat, lon = to_lat_lon(east[at] + errors[0], north[at] + errors[1], origin)
        parts.append((lat, lon, at.astype(float), np.full(len(at), vehicle, np.int32), speed[at]))
    return Fixes(*map(np.concatenate, zip(*parts, strict=True)))


def rows_of(fixes, rows):
    return Fixes(*(None if column is None else column[rows] for column in fixes))


def bus_run(rng, stops, lights, way=1, reach=110):
    """The calls of a bus along an east-west street, on its right side. `way` is 1 for east.

    It halts at each stop. At a light it waits two times in five, somewhere in a queue.
    """
    calls = [(east + rng.normal(0, 1.5), rng.integers(20, 40)) for east in stops]
    for east in lights:
        if rng.random() < 0.4:
            calls.append((east - way * (8 + 7 * rng.integers(0, 5)), rng.integers(10, 60)))
    calls += [(min(stops) - reach, 0), (max(stops) + reach, 0)]
    return [(east, -3.0 * way, standing) for east, standing in sorted(calls)[::way]]


def van_rounds(seed=0, days=5, count=12):
    """A van's journey, and its places: the depot, where it spends the nights, and its addresses.

    It calls at each address once a day in a new order, and waits in traffic on the way.
    """
    rng = np.random.default_rng(seed)
    cells = rng.choice(100, count + 1, replace=False)
    places = np.column_stack(divmod(cells, 10)) * 300.0 + rng.uniform(-100, 100, (count + 1, 2))
    calls = [(*places[0], 3600)]
    for _ in range(days):
        for address in rng.permutation(places[1:]):
            calls.append((*(calls[-1][:2] + address) / 2, rng.integers(10, 90)))
            calls.append((*rng.normal(address, 4), rng.integers(420, 900)))
        calls.append((*rng.normal(places[0], 4), 12 * 3600))
    return journey(calls), places


def fleet_log(buses, number=0):
    """A city's buses in order of time, each on the `number`th round of its line.

    Logs with successive numbers continue one another, so every bus is in each of them.
    """
    rng, bus = np.random.default_rng(number), np.arange(buses)
    rounds = _city_rounds()[bus % _LINES, rng.integers(0, _ROUNDS_PER_LINE, buses)]
    east, north, speed = rounds.transpose(1, 2, 0).reshape(3, -1)
    lat, lon = to_lat_lon(*rng.normal([east, north], 2.0), ORIGIN)
    tick = np.repeat(np.arange(FIXES_PER_ROUND) + number * FIXES_PER_ROUND, buses)
    names = pa.array([f"bus {one}" for one in bus])
    return pa.table({
        "vehicle_id": names.take(np.tile(bus, FIXES_PER_ROUND)),
        "time": pa.array(1_772_431_200 + tick * _INTERVAL_S, pa.timestamp("s", "UTC")),
        "lat": lat.round(6),
        "lon": lon.round(6),
        "speed": (speed * 3.6).round(1).astype(np.float32),
    })  # fmt: skip


@cache
def _city_rounds():
    """East, north and speed at each fix of some rounds of each line, out and back."""
    rng = np.random.default_rng(0)
    rounds = np.empty((_LINES, _ROUNDS_PER_LINE, 3, FIXES_PER_ROUND))
    for line in rounds:
        stops = np.cumsum(rng.uniform(300, 600, 25))
        lights = rng.choice(stops[1:], 8, replace=False) - 150
        start, way = rng.uniform(-15e3, 15e3, 2) @ [1, 1j], np.exp(2j * np.pi * rng.random())
        for one in line:
            out, back = (bus_run(rng, stops, lights, side) for side in (1, -1))
            east, north, speed, _ = journey([*out, *back, (*out[0][:2], 3600)])
            at = np.arange(FIXES_PER_ROUND) * _INTERVAL_S
            places = start + way * (east[at] + 1j * north[at])
            one[:] = places.real, places.imag, speed[at]
    return rounds
