"""Which found stop is which known one."""

from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Bools, Floats, Int64s
from hdbgeo.core.levels import METRES_PER_DEGREE
from hdbgeo.core.pairs import Pairs, pairs_within
from hdbgeo.known.anchors import Anchors, Sighting, are_opposite, near_pairs, nearest_stops
from hdbgeo.stops.placement import Placement

IN_PLACE_M = 35.0  # vehicles halt up to two or three lengths from a surveyed pole
MOST_MOVE_M = 75.0  # farther off, a found stop is more often another one
LEAST_REACH_M, MOST_REACH_M = 12.0, 30.0  # of a stop that was found in data
_AT_THE_POLE_M, _BESIDE_M, _COMPANY_M = 10.0, 12.0, 80.0
_STREET_M = 30.0  # from the middle of a lane to the far side of a wide street
_LEAST_IN_USE = 3  # visits at the pole
_LEFT_BEHIND = 0.25  # the visits at a moved stop's old place, over those at its new one


class Matches(NamedTuple):
    """An entry for each found stop."""

    anchor: Int64s  # -1 for none
    is_moved: Bools


def match(seen: Sighting, anchors: Anchors) -> Matches:
    """One to one within each group: first fixed stops in place, then moved ones, then the rest."""
    placed, size = seen.placed, seen.placed.totals(seen.cloud.weights)
    pairs = found, anchor, metres = near_pairs(placed.places(), anchors.places(), MOST_MOVE_M)
    is_fixed, at_the_pole = anchors.is_fixed[anchor], _at_the_pole(seen, anchors)
    is_deserted = anchors.is_listed[anchor] & (at_the_pole[anchor] < _LEFT_BEHIND * size[found])
    in_place = is_fixed & (metres <= np.where(is_deserted, _BESIDE_M, IN_PLACE_M))
    overlap = _overlap(seen, anchors, pairs, size)
    order = np.lexsort((found, anchor, np.where(is_fixed, metres, -overlap)))
    # A fixed stop serves every group, so it has a seat in each.
    seat = anchor + len(anchors.lat) * np.where(is_fixed, placed.group[found], 0).astype(np.int64)

    def extended(chosen: Int64s, fits: Bools) -> Int64s:
        tried = np.append(chosen, order[fits[order]])
        return tried[_first_free(found[tried], seat[tried])]

    chosen = extended(order[:0], in_place)
    # Stops that the log's vehicles do not serve, such as a tram's, lie idle in company. So a stop
    # that is idle alone is the first to be taken for moved, and one in company only if it lies off
    # the vehicles' street.
    is_idle = anchors.is_listed & (at_the_pole < _LEAST_IN_USE)
    is_idle[anchor[chosen]] = False
    in_company = _are_beside(anchors, is_idle)[anchor]
    is_passed = _aside_m(placed, anchors, pairs) <= _STREET_M
    chosen = extended(chosen, is_deserted & ~in_company)
    chosen = extended(chosen, is_deserted & ~is_passed)
    chosen = extended(chosen, ~is_fixed & (overlap > 0))

    matches = Matches(np.full(len(size), -1), np.zeros(len(size), bool))
    matches.anchor[found[chosen]] = anchor[chosen]
    matches.is_moved[found[chosen]] = (is_fixed & (metres > IN_PLACE_M))[chosen]
    return matches


def _aside_m(placed: Placement, anchors: Anchors, pairs: Pairs) -> Floats:
    """How far each known stop lies from the line on which vehicles pass the found one, or NaN."""
    found, anchor, _ = pairs
    north = anchors.lat[anchor] - placed.lat[found]
    east = (anchors.lon[anchor] - placed.lon[found] + 180) % 360 - 180
    east *= np.cos(np.radians(placed.lat[found]))
    way = np.radians(placed.heading[found])
    aside: Floats = np.abs(east * np.cos(way) - north * np.sin(way)) * METRES_PER_DEGREE
    return aside


def _are_beside(anchors: Anchors, others: Bools) -> Bools:
    places = anchors.places()._replace(groups=None)
    one, other, _ = pairs_within(places, places, _COMPANY_M)
    return np.bincount(one, others[other] & (one != other), places.rows) > 0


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
