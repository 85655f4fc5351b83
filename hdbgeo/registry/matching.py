"""Which cluster is which known stop."""

from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Floats, Int32s, Int64s, Numbers
from hdbgeo.core.cloud import Cloud, on_sphere
from hdbgeo.core.levels import EARTH_RADIUS_M
from hdbgeo.core.pairs import pairs_within
from hdbgeo.core.sphere import embed

# A pair's reach is the larger radius, kept between the first two of these; or the smaller radius,
# up to the third.
_LEAST_REACH_M, _MOST_FOR_ONE_M, _MOST_REACH_M = 12.0, 30.0, 100.0


class Places(NamedTuple):
    lat: Floats
    lon: Floats
    radius_m: Floats
    size: Numbers  # points in a run
    group: Numbers  # a code; a stop with -1 matches any


class Matches(NamedTuple):
    stop_of: Int64s  # for each cluster, the stop whose id it takes, or -1
    best_stop: Int64s  # for each cluster, the stop that it overlaps most, or -1
    best_cluster: Int64s  # the same for each stop


def match(clusters: Places, stops: Places, settled: dict[int, int]) -> Matches:
    """Pairs within reach are taken by falling overlap, after those `settled` (cluster: stop).

    Overlap is the smaller of the two sizes, fading to nothing at the pair's reach. So in a merge or
    a split the busier part keeps the id, unless it lies far out.
    """
    cluster, stop, metres = _near_pairs(clusters, stops)
    radii = np.array([clusters.radius_m[cluster], stops.radius_m[stop]])
    reach = np.maximum(
        radii.max(0).clip(_LEAST_REACH_M, _MOST_FOR_ONE_M), radii.min(0).clip(0, _MOST_REACH_M)
    )
    overlap = np.minimum(clusters.size[cluster], stops.size[stop]) * (1 - metres / reach)
    order = np.lexsort((cluster, stop, -overlap))[: np.count_nonzero(overlap > 0)]
    cluster, stop = cluster[order], stop[order]

    stop_of, taken = dict(settled), set(settled.values())
    for one, other in zip(cluster.tolist(), stop.tolist(), strict=True):
        if one not in stop_of and other not in taken:
            stop_of[one] = other
            taken.add(other)
    found = Matches(*(np.full(len(side.lat), -1) for side in (clusters, clusters, stops)))
    found.stop_of[list(stop_of)] = list(stop_of.values())
    found.best_stop[cluster[::-1]], found.best_cluster[stop[::-1]] = stop[::-1], cluster[::-1]
    return found


def vectors_m(lat: Floats, lon: Floats) -> Floats:
    return embed(np.ascontiguousarray(lat), np.ascontiguousarray(lon))[:, :3] * EARTH_RADIUS_M


def _near_pairs(clusters: Places, stops: Places) -> tuple[Int64s, Int64s, Floats]:
    """Each cluster with the stops of its group, and those of none, that may be within reach."""
    reach_m = clusters.radius_m.clip(_MOST_FOR_ONE_M, _MOST_REACH_M)
    own, theirs = clusters.group.astype(np.int32), stops.group.astype(np.int32)
    of_none = np.where(theirs < 0, 0, -1).astype(np.int32)
    found = [
        pairs_within(_cloud(clusters, own), _cloud(stops, theirs), reach_m),
        pairs_within(_cloud(clusters, np.zeros_like(own)), _cloud(stops, of_none), reach_m),
    ]
    cluster, stop, metres = map(np.concatenate, zip(*found, strict=True))
    return cluster, stop, metres


def _cloud(places: Places, groups: Int32s) -> Cloud:
    return on_sphere(
        np.ascontiguousarray(places.lat), np.ascontiguousarray(places.lon), None, groups
    )
