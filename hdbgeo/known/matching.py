"""Which found stop is which known one."""

from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Bools, Floats, Int64s
from hdbgeo.core.pairs import Pairs
from hdbgeo.known.anchors import Anchors, Sighting, are_opposite, near_pairs, nearest_stops

IN_PLACE_M = 40.0  # vehicles halt up to two lengths from a surveyed pole
MOST_MOVE_M = 100.0
LEAST_REACH_M, MOST_REACH_M = 12.0, 30.0  # of a stop that was found in data
_AT_THE_POLE_M = 10.0
_MOST_LEFT_BEHIND = 0.25  # the visits at a moved stop's old place, over those at its new one


class Matches(NamedTuple):
    """An entry for each found stop."""

    anchor: Int64s  # -1 for none
    is_moved: Bools


def match(seen: Sighting, anchors: Anchors) -> Matches:
    """One to one within each group: first fixed stops in place, then moved ones, then the rest."""
    placed, size = seen.placed, seen.placed.totals(seen.cloud.weights)
    pairs = near_pairs(placed.places(), anchors.places(), MOST_MOVE_M)
    found, anchor, metres = pairs
    is_fixed = anchors.is_fixed[anchor]
    in_place = is_fixed & (metres <= IN_PLACE_M)
    is_deserted = _at_the_pole(seen, anchors)[anchor] < _MOST_LEFT_BEHIND * size[found]
    may_have_moved = anchors.is_listed[anchor] & ~in_place & is_deserted
    overlap = _overlap(seen, anchors, pairs, size) * ~is_fixed

    rank = np.select([in_place, may_have_moved, overlap > 0], [0, 1, 2], 3)
    order = np.lexsort((found, anchor, np.where(is_fixed, metres, -overlap), rank))
    order = order[rank[order] < 3]
    # A fixed stop serves every group, so it has a seat in each.
    seat = anchor + len(anchors.lat) * np.where(is_fixed, placed.group[found], 0).astype(np.int64)
    chosen = order[_first_free(found[order], seat[order])]

    matches = Matches(np.full(len(size), -1), np.zeros(len(size), bool))
    matches.anchor[found[chosen]] = anchor[chosen]
    matches.is_moved[found[chosen]] = may_have_moved[chosen]
    return matches


def _overlap(seen: Sighting, anchors: Anchors, pairs: Pairs, size: Floats) -> Floats:
    """The smaller size, fading to nothing at the pair's reach.

    So in a merge or a split the busier part keeps the id, unless it lies far out.
    """
    found, anchor, metres = pairs
    radii = np.nan_to_num([seen.radius_m[found], anchors.radius_m[anchor]])
    reach = np.maximum(radii.max(0).clip(LEAST_REACH_M, MOST_REACH_M), radii.min(0))
    same_way = ~are_opposite(seen.placed.heading[found], anchors.heading[anchor])
    overlap: Floats = np.fmin(size[found], anchors.size[anchor]) * (1 - metres / reach) * same_way
    return overlap


def _at_the_pole(seen: Sighting, anchors: Anchors) -> Floats:
    stop_of, _ = nearest_stops(seen.cloud, anchors.places(), anchors.is_listed, _AT_THE_POLE_M)
    return np.bincount(stop_of + 1, seen.cloud.weights, len(anchors.lat) + 1)[1:].astype(float)


def _first_free(found: Int64s, seats: Int64s) -> list[int]:
    """The pairs, in order, of which neither side is in an earlier chosen one."""
    seated, taken, chosen = set(), set(), []
    for index, (one, seat) in enumerate(zip(found.tolist(), seats.tolist(), strict=True)):
        if one not in seated and seat not in taken:
            seated.add(one)
            taken.add(seat)
            chosen.append(index)
    return chosen
