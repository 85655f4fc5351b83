"""What a run's visits show of the registry's stops, and where that puts the stops."""

from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Bools, Floats, Int64s
from hdbgeo.core.cloud import Cloud, on_sphere
from hdbgeo.core.levels import METRES_PER_DEGREE
from hdbgeo.known.anchors import near_pairs
from hdbgeo.registry.ledger import UNITS_PER_DEGREE, UNSEEN, Entries

CORE_M, RING_M = 10.0, 30.0
_FULL_EVIDENCE = 30  # more visits than this make a day's centre no surer
_LEAST_FOR_CENTRE = 3  # the middle of fewer would give away a single ride
_MOST_PULL_M = 3.0
_BUSY = 12  # visits


class Tonight(NamedTuple):
    """The first four have an entry for each visit, the others for each stop of the registry."""

    cloud: Cloud
    stop_of: Int64s
    batch_of: Int64s  # -1 for a visit that is not counted
    spread_m: Floats | None  # if each stands for a whole cluster
    places: Cloud
    found: Cloud  # where the run found it; else its place
    sighting: Int64s
    is_active: Bools


def gather(run: Tonight) -> Entries:
    """A stop's core is where it is known or where it was found, whichever has more visits."""
    stops, weights = run.places.rows, _weights(run.cloud)
    visits = np.bincount(run.stop_of + 1, weights, stops + 1)[1:]
    # The visits of a true stop next door say nothing about this one.
    is_claimed = np.append(run.is_active | (visits >= _BUSY), False)[run.stop_of]

    def around(centres: Cloud) -> tuple[Int64s, Int64s, Floats]:
        visit, stop, metres = near_pairs(run.cloud, centres, RING_M)
        counts = (run.batch_of[visit] >= 0) & ((run.stop_of[visit] == stop) | ~is_claimed[visit])
        visit, stop, share = visit[counts], stop[counts], (metres[counts] <= CORE_M).astype(float)
        if run.spread_m is not None:
            share *= CORE_M / np.maximum(run.spread_m[visit], CORE_M)
        return visit, stop, np.rint(share * weights[visit])

    both = around(run.places), around(run.found)
    at_place, at_found = (np.bincount(stop, core, stops) for _, stop, core in both)
    is_found = (run.sighting != UNSEEN) & (at_found >= at_place)
    chosen = ~is_found[both[0][1]], is_found[both[1][1]]
    visit, stop, core = (
        np.concatenate([a[chosen[0]], b[chosen[1]]]) for a, b in zip(*both, strict=True)
    )

    named = np.flatnonzero((run.stop_of >= 0) & (run.batch_of >= 0))
    width = int(run.batch_of.max(initial=0)) + 1
    codes = np.append(stop, run.stop_of[named]) * width + run.batch_of[np.append(visit, named)]
    keys, index = np.unique(codes, return_inverse=True)
    owner, batch = np.divmod(keys, width)

    def near_sum(values: Floats) -> Int64s:
        return np.bincount(index[: len(visit)], values, len(keys)).astype(np.int64)

    cores, offsets = near_sum(core), []
    for of_visits, known, found in zip(
        run.cloud.keys, run.places.keys, run.found.keys, strict=True
    ):
        mean = near_sum(_units(of_visits[visit] - known[stop]) * core) // np.maximum(cores, 1)
        offsets.append(np.where(is_found[owner], _units(found - known)[owner], mean))
    named_visits = np.bincount(index[len(visit) :], weights[named], len(keys)).astype(np.int64)
    ring = near_sum(weights[visit] - core)
    return Entries(owner, batch, named_visits, cores, ring, run.sighting[owner], *offsets)


def settle(entries: Entries, lat: Floats, lon: Floats, is_free: Bools) -> tuple[Cloud, Entries]:
    """A position is the mean of the days' centres, in which an odd one pulls by a few metres."""
    has_centre = entries.core >= _LEAST_FOR_CENTRE
    weight = np.minimum(entries.core, _FULL_EVIDENCE) * (has_centre & is_free[entries.stop])
    total = np.bincount(entries.stop, weight, len(lat)).astype(float)
    pull = _MOST_PULL_M / METRES_PER_DEGREE * UNITS_PER_DEGREE
    shifts = []
    for offset, stretch in (
        (entries.north, 1),
        (entries.east, np.cos(np.radians(lat))[entries.stop]),
    ):
        median = _medians(entries.stop, offset, weight, total)[entries.stop]
        most = np.nan_to_num(pull / stretch)
        pulled = np.rint(offset.clip(median - most, median + most)) * weight
        mean = np.bincount(entries.stop, pulled, len(lat)) / np.maximum(total, 1)
        shifts.append(np.rint(mean).astype(np.int64))
    north, east = shifts
    lat = np.where(north, (lat + north / UNITS_PER_DEGREE).clip(-90, 90).round(7), lat)
    lon = np.where(east, ((lon + east / UNITS_PER_DEGREE + 180) % 360 - 180).round(7), lon)
    return on_sphere(lat, lon), entries._replace(
        north=(entries.north - north[entries.stop]) * has_centre,
        east=(entries.east - east[entries.stop]) * has_centre,
    )


def _medians(stop: Int64s, values: Int64s, weight: Int64s, total: Floats) -> Int64s:
    order = np.lexsort((values, stop))
    middle = np.cumsum(weight[order]).searchsorted(np.cumsum(total) - total / 2)
    medians: Int64s = np.append(values[order], 0)[middle]
    return medians


def _units(degrees: Floats) -> Int64s:
    return np.rint(((degrees + 180) % 360 - 180) * UNITS_PER_DEGREE).astype(np.int64)


def _weights(cloud: Cloud) -> Int64s:
    return np.ones(cloud.rows, np.int64) if cloud.weights is None else cloud.weights
