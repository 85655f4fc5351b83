"""A box tree over a cloud on the sphere, with the way from its sites back to their rows."""

from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Int32s, Int64s
from hdbgeo.core.boxtree import BoxTree, build_tree
from hdbgeo.core.cloud import Cloud
from hdbgeo.core.sites import list_rows


class RowIndex(NamedTuple):
    """Rows of one group at one position share a site. Those with a negative group are in none."""

    tree: BoxTree
    rows: Int32s  # site by site
    bounds: Int64s  # where each site's rows start, and where the last one's end
    of_row: Int32s  # each row's site, or -1


def index_rows(cloud: Cloud) -> RowIndex | None:
    """None if no row takes part."""
    if not cloud.rows or (cloud.groups is not None and cloud.groups.max() < 0):
        return None
    sites = cloud._replace(weights=None).sites()  # a site's weight is now its number of rows
    bounds = np.append(0, np.cumsum(sites.weight))
    rows = np.empty(bounds[-1], np.int32)
    list_rows(sites.of_row, bounds.copy(), rows)
    return RowIndex(build_tree(sites, spherical=True), rows, bounds, sites.of_row)


def roots_for(queries: Cloud, asking: RowIndex, targets: Cloud, offered: RowIndex) -> Int32s:
    """For each leaf of the queries, its group's root in the targets, or -1."""
    wanted, present = _group_of_leaf(queries, asking), _group_of_leaf(targets, offered)
    leaf = np.searchsorted(present, wanted).clip(max=len(present) - 1)  # leaves go by group
    return np.where(present[leaf] == wanted, offered.tree.root[leaf], -1).astype(np.int32)


def _group_of_leaf(cloud: Cloud, index: RowIndex) -> Int32s:
    first_sites = index.tree.first[: index.tree.leaves]
    if cloud.groups is None:
        return np.zeros_like(first_sites)
    return cloud.groups[index.rows[index.bounds[first_sites]]]
