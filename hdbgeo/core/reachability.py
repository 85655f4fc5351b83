"""From rows to the Forest, by whichever method their distances allow."""

import numpy as np

from hdbgeo.arrays import Int32s
from hdbgeo.core.boxtree import build_tree
from hdbgeo.core.cloud import Cloud
from hdbgeo.core.dense import dense_edges
from hdbgeo.core.forest import Forest, empty_slots
from hdbgeo.core.levels import convert_to_levels
from hdbgeo.core.neighbours import core_distances2
from hdbgeo.core.spanning import spanning_edges
from hdbgeo.native.progress import announce


def build_forest(cloud: Cloud, min_pts: int, ceiling: float) -> tuple[Forest, Int32s]:
    """The forest of the edges up to the `ceiling` level, and each row's site in it."""
    limit2 = cloud.scale.limit(ceiling)
    if cloud.fits_tree and cloud.rows:
        announce("sorting")
        sites = cloud.sites()
        tree, weight, of_row = build_tree(sites, cloud.scale.spherical), sites.weight, sites.of_row
        announce("core distances")
        core2 = core_distances2(tree, weight, min_pts, limit2)
        announce("spanning tree")
        edges = spanning_edges(tree, core2, limit2)
    else:
        of_row = np.arange(cloud.rows, dtype=np.int32)
        weight = np.ones(cloud.rows, np.int64) if cloud.weights is None else cloud.weights
        edges, core2 = (
            dense_edges(cloud, weight, min_pts, limit2)
            if cloud.rows
            else (empty_slots(0), np.empty(0))
        )
    a, b, weight2 = edges
    level, core_level = (
        convert_to_levels(weight2, cloud.scale),
        convert_to_levels(core2, cloud.scale),
    )
    return Forest(a, b, level, core_level, weight), of_row
