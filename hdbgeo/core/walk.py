"""The one search of the box tree. All sites of a leaf search together, a lane each."""

from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Floats, Int32s
from hdbgeo.core.boxtree import BoxTree
from hdbgeo.native.kernel import inline
from hdbgeo.native.lanes import (
    Lanes,
    bits,
    count_bits,
    first_bit,
    greater,
    highest,
    load,
    lowest,
    where,
)

CLOSED = -1.0  # the radius of a lane that looks for nothing
MIXED = -1.0  # the owner of an item whose sites have several
# Rounding moves the lengths of unit vectors, and so the bound in `_gaps_by_antipode`, by less.
_ANTIPODE_SLACK2 = 1e-14
_QUARTER_TURN2 = 2.0  # the squared chord of 90°
Point = tuple[float, float, float]


class Query(NamedTuple):
    """A leaf's positions, and the box around them."""

    x: Lanes
    y: Lanes
    z: Lanes
    low: Point
    high: Point


class Owners(NamedTuple):
    """Lets a search pass over the items that hold nothing but its own component."""

    of_item: Floats
    of_lane: Lanes
    of_query: float  # the one owner of all lanes, or a value that no item has


@inline
def query_of(tree: BoxTree, leaf: int) -> Query:
    first, stop = tree.first[leaf], tree.stop[leaf]
    return Query(
        load(tree.x, first, stop, 0.0),
        load(tree.y, first, stop, 0.0),
        load(tree.z, first, stop, 0.0),
        _corner(tree, leaf, 0),
        _corner(tree, leaf, 3),
    )


@inline
def distances2(query: Query, x: float, y: float, z: float) -> Lanes:
    dx, dy, dz = query.x - x, query.y - y, query.z - z
    return dx * dx + dy * dy + dz * dz


@inline
def next_leaf(
    tree: BoxTree,
    stack: Int32s,
    size: int,
    query: Query,
    radius2: Lanes,
    floor2: Floats | None,
    owners: Owners | None,
) -> tuple[int, int]:
    """The stack's new size, and the next leaf nearer than some lane's radius; -1 at the end.

    A search starts with its root on the stack, and may shrink its radii between calls. No site of
    an item counts as nearer than the item's `floor2`. Rounding is monotonic and a gap is summed as
    a distance is, so a box is never computed to be farther than a site in it.
    """
    box = tree.box
    while size > 0:
        size -= 1
        item = stack[size]
        # First each lane against this one box, with the radii as they are now.
        gap2 = _gaps_to_box(query, _corner(tree, item, 0), _corner(tree, item, 3))
        if floor2 is not None:
            gap2 = greater(gap2, floor2[item])
        interested = gap2 < radius2
        if owners is not None:  # a lane wants nothing from its own component
            interested = interested & (owners.of_lane != owners.of_item[item])
        if not bits(interested):
            continue
        if item < tree.leaves:
            return size, item

        # Then the query's box against all children. It holds every lane, so a child that lies
        # beyond the widest radius from it lies beyond each lane's own.
        widest2 = highest(where(interested, radius2, CLOSED))
        while True:  # straight down, while only one child is near
            first, stop = tree.first[item], tree.stop[item]
            dx = _gaps(box, 0, first, stop, query.low[0], query.high[0])
            dy = _gaps(box, 1, first, stop, query.low[1], query.high[1])
            dz = _gaps(box, 2, first, stop, query.low[2], query.high[2])
            gap2 = dx * dx + dy * dy + dz * dz
            if floor2 is not None:
                gap2 = greater(gap2, load(floor2, first, stop, np.inf))
            if owners is not None:
                all_own = load(owners.of_item, first, stop, MIXED) == owners.of_query
                gap2 = where(all_own, np.inf, gap2)
            if tree.spherical and not bits(gap2 < _QUARTER_TURN2):
                gap2 = greater(gap2, _gaps_by_antipode(box, first, stop, query))
            hits = bits(gap2 < widest2)
            item = first + first_bit(hits)
            if count_bits(hits) != 1 or item < tree.leaves:
                break
        if hits:
            # The nearest child goes on top, so that radii shrink early.
            nearest = first_bit(bits(gap2 == lowest(gap2)))
            hits ^= 1 << nearest
            while hits:
                stack[size] = first + first_bit(hits)
                size += 1
                hits &= hits - 1
            stack[size] = first + nearest
            size += 1
    return 0, -1


@inline
def _gaps(box: Floats, axis: int, first: int, stop: int, low: float, high: float) -> Lanes:
    """Along one axis, from an interval to each of a node's children. Spare lanes get infinity."""
    lows, highs = axis * box.shape[1], (axis + 3) * box.shape[1]
    above = load(box, lows + first, lows + stop, np.inf) - high
    return greater(greater(above, low - load(box, highs + first, highs + stop, 0.0)), 0.0)


@inline
def _gaps_by_antipode(box: Floats, first: int, stop: int, query: Query) -> Lanes:
    """A lower bound on the squared distances to a node's children, for the globe's far side.

    Seen from there, all sites are almost equally far, and a box's nearest corner is nearer than
    any of them, so gaps rule nothing out. But unit vectors have |p - q|² = 4 - |p + q|²: the
    nearest site is the farthest from the query's antipode, and boxes bound that well.
    """
    dx = _widest_sums(box, 0, first, stop, query.low[0], query.high[0])
    dy = _widest_sums(box, 1, first, stop, query.low[1], query.high[1])
    dz = _widest_sums(box, 2, first, stop, query.low[2], query.high[2])
    return (4 - _ANTIPODE_SLACK2) - (dx * dx + dy * dy + dz * dz)


@inline
def _widest_sums(box: Floats, axis: int, first: int, stop: int, low: float, high: float) -> Lanes:
    """Along one axis, the greatest |p + q| for p in an interval and q in each child."""
    lows, highs = axis * box.shape[1], (axis + 3) * box.shape[1]
    above = load(box, highs + first, highs + stop, 0.0) + high
    return greater(above, -low - load(box, lows + first, lows + stop, 0.0))


@inline
def site_gaps2(tree: BoxTree, leaf: int, query: Query) -> Lanes:
    """From each site of a leaf to the query's box."""
    return _gaps_to_box(query_of(tree, leaf), query.low, query.high)


@inline
def _gaps_to_box(query: Query, low: Point, high: Point) -> Lanes:
    dx = greater(greater(low[0] - query.x, query.x - high[0]), 0.0)
    dy = greater(greater(low[1] - query.y, query.y - high[1]), 0.0)
    dz = greater(greater(low[2] - query.z, query.z - high[2]), 0.0)
    return dx * dx + dy * dy + dz * dz


@inline
def _corner(tree: BoxTree, item: int, row: int) -> Point:
    return tree.box[row, item], tree.box[row + 1, item], tree.box[row + 2, item]
