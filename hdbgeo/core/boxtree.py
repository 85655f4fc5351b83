"""A tree of bounding boxes over the sites, as wide as a vector.

Items are numbered tier by tier, leaves first. A leaf holds up to WIDTH consecutive sites and a node
up to WIDTH consecutive items, so one vector load fetches either. Each group has its own root.
"""

from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Floats, Int32s, UInt16s
from hdbgeo.core.sites import Sites
from hdbgeo.native.kernel import kernel
from hdbgeo.native.lanes import WIDTH, highest, load, lowest

LEAVES_PER_CHUNK = 1024


class BoxTree(NamedTuple):
    x: Floats
    y: Floats
    z: Floats
    first: Int32s  # each item's first site or child
    stop: Int32s
    box: Floats  # (6, items): the lowest x, y, z, then the highest
    root: Int32s  # for each leaf
    leaves: int
    stack_size: int  # enough for any search, which keeps at most WIDTH items of each tier
    spherical: bool  # its sites, and all that search it, are unit vectors


def build_tree(sites: Sites, spherical: bool = False) -> BoxTree:
    """The tree over one or more sites. `spherical` only makes far searches faster."""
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
    stack_size = WIDTH * len(firsts)
    tree = BoxTree(sites.x, sites.y, sites.z, first, stop, box, root, leaves, stack_size, spherical)
    for axis, values in enumerate((sites.x, sites.y, sites.z)):
        summarise(tree, values, box[axis], largest=False)
        summarise(tree, values, box[axis + 3], largest=True)
    return tree


def summarise(tree: BoxTree, values: Floats, out: Floats, largest: bool) -> Floats:
    """Fill `out` with the least, or largest, of the sites' values under each item."""
    _extremes.over(tree.leaves, tree.first, tree.stop, values, out, largest, chunk=1 << 14)
    # Children are numbered before their nodes, so one pass in order fills all tiers.
    _extremes(tree.leaves, len(out), tree.first, tree.stop, out, out, largest)
    return out


def least_by_item(tree: BoxTree, values: Floats) -> Floats:
    return summarise(tree, values, np.empty(len(tree.first)), largest=False)


@kernel
def _extremes(
    start: int, stop: int, firsts: Int32s, stops: Int32s, values: Floats, out: Floats, largest: bool
) -> None:
    for item in range(start, stop):
        if largest:
            out[item] = highest(load(values, firsts[item], stops[item], -np.inf))
        else:
            out[item] = lowest(load(values, firsts[item], stops[item], np.inf))


def _bundle(depth: UInt16s) -> tuple[Int32s, UInt16s]:
    """Bundle neighbours between the shallowest cuts: the bundles' bounds, and the cuts' depths."""
    bounds = np.empty(len(depth), np.int32)
    bounds = bounds[: _find_bounds(depth, bounds)].copy()
    return bounds, depth[bounds]


@kernel
def _find_bounds(depth: UInt16s, bounds: Int32s) -> int:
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
