"""The one search of the box tree. All sites of a leaf search together, a lane each."""

from typing import NamedTuple

import numpy as np

from hdbgeo.core.boxtree import BoxTree
from hdbgeo.native.kernel import Array, inline
from hdbgeo.native.lanes import (
    Lanes,
    bits,
    first_bit,
    greater,
    highest,
    load,
    lowest,
    where,
)

CLOSED = -1.0  # the radius of a lane that looks for nothing
MIXED = -1.0  # the owner of an item whose sites have several


class Query(NamedTuple):
    """A leaf's positions, and the box around them."""

    x: Lanes
    y: Lanes
    z: Lanes
    low: tuple[float, float, float]
    high: tuple[float, float, float]


class Owners(NamedTuple):
    """Lets a search pass over the items that hold nothing but its own component."""

    of_item: Array
    of_lane: Lanes
    of_query: float  # the one owner of all lanes, or a value that no item has


@inline
def query_of(tree: BoxTree, leaf: int) -> Query:
    first, stop, box = tree.first[leaf], tree.stop[leaf], tree.box
    return Query(
        load(tree.x, first, stop, 0.0),
        load(tree.y, first, stop, 0.0),
        load(tree.z, first, stop, 0.0),
        (box[0, leaf], box[1, leaf], box[2, leaf]),
        (box[3, leaf], box[4, leaf], box[5, leaf]),
    )


@inline
def distances2(query: Query, x: float, y: float, z: float) -> Lanes:
    dx, dy, dz = query.x - x, query.y - y, query.z - z
    return dx * dx + dy * dy + dz * dz


@inline
def next_leaf(
    tree: BoxTree,
    stack: Array,
    size: int,
    query: Query,
    radius2: Lanes,
    floor2: Array | None,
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
        dx = greater(greater(box[0, item] - query.x, query.x - box[3, item]), 0.0)
        dy = greater(greater(box[1, item] - query.y, query.y - box[4, item]), 0.0)
        dz = greater(greater(box[2, item] - query.z, query.z - box[5, item]), 0.0)
        gap2 = dx * dx + dy * dy + dz * dz
        if floor2 is not None:
            gap2 = greater(gap2, floor2[item])
        interested = gap2 < radius2
        if owners is not None:
            interested = interested & (owners.of_lane != owners.of_item[item])
        if not bits(interested):
            continue
        if item < tree.leaves:
            return size, item

        first, stop = tree.first[item], tree.stop[item]
        dx = _gaps(box, 0, first, stop, query.low[0], query.high[0])
        dy = _gaps(box, 1, first, stop, query.low[1], query.high[1])
        dz = _gaps(box, 2, first, stop, query.low[2], query.high[2])
        gap2 = dx * dx + dy * dy + dz * dz
        if floor2 is not None:
            gap2 = greater(gap2, load(floor2, first, stop, np.inf))
        if owners is not None:
            gap2 = where(load(owners.of_item, first, stop, MIXED) == owners.of_query, np.inf, gap2)
        hits = bits(gap2 < highest(where(interested, radius2, CLOSED)))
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
def _gaps(box: Array, axis: int, first: int, stop: int, low: float, high: float) -> Lanes:
    """Along one axis, from an interval to each of a node's children."""
    lows, highs = axis * box.shape[1], (axis + 3) * box.shape[1]
    above = load(box, lows + first, lows + stop, np.inf) - high
    return greater(greater(above, low - load(box, highs + first, highs + stop, 0.0)), 0.0)
