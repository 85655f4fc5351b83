"""The nearest target to each position, exactly, on the sphere."""

import numpy as np

from hdbgeo.arrays import Floats, Int64s
from hdbgeo.core.boxtree import build_tree
from hdbgeo.core.cloud import Cloud, rows_of
from hdbgeo.core.levels import SPHERE, STEP_M
from hdbgeo.core.nearest import Targets, nearest_sites


def nearest_rows(queries: Cloud, targets: Cloud, max_m: float | None) -> tuple[Int64s, Floats]:
    """For each query, a row of the targets or -1, and the metres to it or NaN."""
    if not (queries.rows and targets.rows):
        return np.full(queries.rows, -1), np.full(queries.rows, np.nan)
    asking, offered = queries.sites(), targets.sites()
    asking_tree, tree = build_tree(asking), build_tree(offered, spherical=True)
    rows = rows_of(offered.of_row, len(offered.x))
    site, level = nearest_sites(
        asking_tree,
        np.full(len(asking.x), SPHERE.limit(SPHERE.level(max_m))),
        np.full(asking_tree.leaves, tree.root[0]),
        Targets(tree, np.zeros(len(rows)), rows, targets.keys),
        SPHERE,
    )
    row = np.where(site < 0, -1, rows[site]).astype(np.int64)
    metres = np.where(site < 0, np.nan, level / round(1 / STEP_M))
    return row[asking.of_row], metres[asking.of_row]
