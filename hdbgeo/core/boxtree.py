"""A tree of bounding boxes over the sites, as wide as a vector.

Items are numbered tier by tier, leaves first. A leaf holds up to WIDTH consecutive sites and a node
up to WIDTH consecutive items, so one vector load fetches either. Each group has its own root.
"""

from typing import NamedTuple

import numpy as np

from hdbgeo.core.sites import Sites
from hdbgeo.native.kernel import Array, kernel
from hdbgeo.native.lanes import WIDTH, highest, load, lowest

LEAVES_PER_CHUNK = 1024


class BoxTree(NamedTuple):
    x: Array
    y: Array
    z: Array
    first: Array  # each item's first site or child
    stop: Array
    box: Array  # (6, items): the lowest x, y, z, then the highest
    root: Array  # for each leaf
    leaves: int
    stack_size: int  # enough for any search


def build_tree(sites: Sites) -> BoxTree:
    """The tree over one or more sites."""
    groups = np.count_nonzero(sites.depth[:-1] == 0)
    bounds, depth = _bundle(sites.depth)
    leaves = len(bounds) - 1
    group_of_leaf = np.cumsum(depth[:-1] == 0, dtype=np.int32) - 1
    firsts, stops = [bounds[:-1]], [bounds[1:]]
    tier_start = 0
    while len(bounds) - 1 > groups:
        bounds, depth = _bundle(depth)
        first, stop = bounds[:-1] + tier_start, bounds[1:] + tier_start
        if tier_start:  # a node with one child takes over its children, to save searches a step
            lone = np.diff(bounds) == 1
            child = bounds[:-1][lone]
            first[lone], stop[lone] = firsts[-1][child], stops[-1][child]
        tier_start += len(firsts[-1])
        firsts.append(first)
        stops.append(stop)

    first, stop = np.concatenate(firsts), np.concatenate(stops)
    box = np.empty((6, len(first)))
    root = group_of_leaf + tier_start
    tree = BoxTree(sites.x, sites.y, sites.z, first, stop, box, root, leaves, WIDTH * len(firsts))
    for axis, values in enumerate((sites.x, sites.y, sites.z)):
        summarise(tree, values, box[axis], largest=False)
        summarise(tree, values, box[axis + 3], largest=True)
    return tree


def summarise(tree: BoxTree, values: Array, out: Array, largest: bool) -> Array:
    """Fill `out` with the least, or largest, of the sites' values under each item."""
    _extremes.over(tree.leaves, tree.first, tree.stop, values, out, largest, chunk=1 << 14)
    _extremes(tree.leaves, len(out), tree.first, tree.stop, out, out, largest)
    return out


def least_by_item(tree: BoxTree, values: Array) -> Array:
    return summarise(tree, values, np.empty(len(tree.first)), largest=False)


@kernel
def _extremes(
    start: int, stop: int, firsts: Array, stops: Array, values: Array, out: Array, largest: bool
) -> None:
    for item in range(start, stop):
        if largest:
            out[item] = highest(load(values, firsts[item], stops[item], -np.inf))
        else:
            out[item] = lowest(load(values, firsts[item], stops[item], np.inf))


def _bundle(depth: Array) -> tuple[Array, Array]:
    """Bundle neighbours between the shallowest cuts: the bundles' bounds, and the cuts' depths."""
    bounds = np.empty(len(depth), np.int32)
    bounds = bounds[: _find_bounds(depth, bounds)].copy()
    return bounds, depth[bounds]


@kernel
def _find_bounds(depth: Array, bounds: Array) -> int:
    start = bounds[0] = 0
    count = 1
    while start < len(depth) - 1:
        end, shallowest = start + 1, depth[start + 1]
        for cut in range(start + 2, min(start + WIDTH + 1, len(depth))):
            if shallowest <= depth[start]:  # what follows is on the other side of an earlier cut
                break
            if depth[cut] < shallowest:
                end, shallowest = cut, depth[cut]
        start = bounds[count] = end
        count += 1
    return count
