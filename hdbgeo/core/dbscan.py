"""DBSCAN with border points, in linear memory."""

import numpy as np

from hdbgeo.arrays import Int32s
from hdbgeo.core.boxtree import build_tree
from hdbgeo.core.cloud import Cloud, rows_of
from hdbgeo.core.nearest import Targets, nearest_sites
from hdbgeo.core.neighbours import core_distances2
from hdbgeo.core.spanning import components
from hdbgeo.core.walk import CLOSED
from hdbgeo.native.progress import announce


def dbscan(cloud: Cloud, min_pts: int, eps: float) -> tuple[Int32s, int]:
    """Each row's cluster or -1, in no order yet, and how many there are. `eps` is a level."""
    announce("sorting")
    sites = cloud.sites()
    tree, limit2 = build_tree(sites, cloud.scale.spherical), cloud.scale.limit(eps)
    announce("core distances")
    is_core = core_distances2(tree, sites.weight, min_pts, limit2) < np.inf
    announce("spanning tree")
    component = components(tree, is_core, limit2)
    # A component is named by its lowest site, so each has just one site that bears its own name.
    is_root = is_core & (component == np.arange(len(component), dtype=np.int32))
    cluster = (np.cumsum(is_root, dtype=np.int32) - 1)[component]

    announce("selecting")
    rows = rows_of(sites.of_row, len(cluster))
    cores = Targets(tree, np.where(is_core, 0.0, np.inf), rows, cloud.keys)
    # Only sites that are not core search, and they may find only those that are.
    nearest, _ = nearest_sites(
        tree, np.where(is_core, CLOSED, limit2), tree.root, cores, cloud.scale
    )
    others = np.flatnonzero(~is_core)
    cluster[others] = np.where(nearest[others] < 0, -1, cluster[nearest[others]])
    return cluster[sites.of_row], int(np.count_nonzero(is_root))
