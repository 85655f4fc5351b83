"""Which cluster is which known stop."""

from typing import NamedTuple

import numpy as np
import shapely

from hdbgeo.core.levels import EARTH_RADIUS_M
from hdbgeo.core.sphere import embed
from hdbgeo.native.kernel import Array

# A pair's reach is the larger radius, kept between the first two of these; or the smaller radius,
# up to the third.
_LEAST_REACH_M, _MOST_FOR_ONE_M, _MOST_REACH_M = 12.0, 30.0, 100.0


class Places(NamedTuple):
    lat: Array
    lon: Array
    radius_m: Array
    size: Array  # points in a run
    group: Array  # a code; a stop with -1 matches any


class Matches(NamedTuple):
    stop_of: Array  # for each cluster, the stop whose id it takes, or -1
    best_stop: Array  # for each cluster, the stop that it overlaps most, or -1
    best_cluster: Array  # the same for each stop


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


def vectors_m(lat: Array, lon: Array) -> Array:
    return embed(np.ascontiguousarray(lat), np.ascontiguousarray(lon))[:, :3] * EARTH_RADIUS_M


def _near_pairs(clusters: Places, stops: Places) -> tuple[Array, Array, Array]:
    """Of one group. Dropping an axis only brings points closer, so a search in two finds all."""
    ones, others = vectors_m(clusters.lat, clusters.lon), vectors_m(stops.lat, stops.lon)
    axes = np.argsort(np.abs(others.sum(0)))[:2]
    apart = np.array([3 * EARTH_RADIUS_M, 0])  # each group gets a globe of its own
    tree = shapely.STRtree(shapely.points(others[:, axes] + stops.group[:, None] * apart))
    reach = clusters.radius_m.clip(_MOST_FOR_ONE_M, _MOST_REACH_M)[:, None]
    middles = ones[:, axes] + clusters.group[:, None] * apart, ones[:, axes] - apart
    cluster, stop = np.hstack(
        [tree.query(shapely.box(*(m - reach).T, *(m + reach).T)) for m in middles]
    )
    return cluster, stop, np.linalg.norm(ones[cluster] - others[stop], axis=1)
