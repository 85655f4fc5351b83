"""The spanning tree by Prim's method in quadratic time, for distances that no box tree bounds."""

import numpy as np

from hdbgeo.arrays import Bools, Floats, Int64s, Integers
from hdbgeo.core.cloud import Cloud
from hdbgeo.core.forest import Edges, empty_slots
from hdbgeo.native.kernel import inline, kernel
from hdbgeo.native.threads import parallel, spans

_PAIRS_PER_CHUNK = 1 << 20


def dense_edges(cloud: Cloud, weight: Int64s, min_pts: int, limit2: float) -> tuple[Edges, Floats]:
    """The slots of a Forest and the core distances, all squared. Each row is a site.

    Without a ceiling, what has no link is joined at an infinite level, under one root.
    """
    count, given = cloud.rows, cloud.matrix is not None
    data = cloud.matrix if given else cloud.coordinates
    assert data is not None
    data = data if given else np.ascontiguousarray(data.T)
    chunks = spans(count, 1 + _PAIRS_PER_CHUNK // count)

    def core_distances2(span: tuple[int, int]) -> Floats:
        block = np.empty((span[1] - span[0], count))
        _fill_block(span[0], data, given, block)
        near = np.argpartition(block, min(min_pts, count) - 1)[:, :min_pts]
        near2 = np.take_along_axis(block, near, 1)
        order = np.argsort(near2)
        reached = np.cumsum(weight[np.take_along_axis(near, order, 1)], 1) >= min_pts
        return np.take_along_axis(near2, order, 1).min(1, initial=np.inf, where=reached)

    core2 = np.concatenate(parallel(core_distances2, chunks))
    core2[core2 >= limit2] = np.inf
    a, b, weight2 = empty_slots(count)
    b[:], weight2[:] = np.arange(count), np.inf
    outside, row2 = np.ones(count, bool), np.empty(count)
    site = 0
    for start, stop in chunks:
        site = _grow(stop - start, site, data, given, core2, outside, a, weight2, row2)
    if limit2 < np.inf:
        a = np.where(weight2 < limit2, a, b)
    return (a, b, weight2), core2


@inline
def _fill_row(row: int, data: Floats, given: bool, row2: Floats) -> None:
    for other in range(len(row2)):
        row2[other] = data[row, other] * data[row, other] if given else 0.0
    for axis in range(0 if given else len(data)):
        value = data[axis, row]
        for other in range(len(row2)):
            difference = data[axis, other] - value
            row2[other] += difference * difference


@kernel
def _fill_block(first: int, data: Floats, given: bool, block: Floats) -> None:
    for index in range(len(block)):
        _fill_row(first + index, data, given, block[index])


@kernel
def _grow(
    steps: int,
    site: int,
    data: Floats,
    given: bool,
    core2: Floats,
    outside: Bools,
    source: Integers,
    weight2: Floats,
    row2: Floats,
) -> int:
    """Add this site to the tree, then the nearest to the tree, and so on. Returns the next."""
    for _ in range(steps):
        outside[site] = False
        _fill_row(site, data, given, row2)
        nearest = -1
        for other in range(len(outside)):
            if outside[other]:
                reach2 = max(row2[other], max(core2[site], core2[other]))
                if reach2 < weight2[other]:
                    weight2[other], source[other] = reach2, site
                if nearest < 0 or weight2[other] < weight2[nearest]:
                    nearest = other
        site = nearest
    return site
