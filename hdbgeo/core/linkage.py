"""The forest in terms of rows, and its single-linkage dendrogram."""

import numpy as np

from hdbgeo.arrays import Floats, Int32s, Int64s
from hdbgeo.core.cloud import rows_of
from hdbgeo.core.forest import Edges, Forest, find
from hdbgeo.native.kernel import kernel


def row_edges(forest: Forest, of_row: Int32s) -> Edges:
    """Edges by rising level. Further rows of a site hang on its first, at the core level."""
    first = rows_of(of_row, len(forest.weight))
    used = forest.a != forest.b
    repeats = np.flatnonzero(first[of_row] != np.arange(len(of_row)))
    a = np.concatenate([first[forest.a[used]], first[of_row[repeats]]])
    b = np.concatenate([first[forest.b[used]], repeats])
    level = np.concatenate([forest.level[used], forest.core_level[of_row[repeats]]])
    order = np.argsort(level)[: np.count_nonzero(level < np.inf)]
    return a[order].astype(np.int64), b[order], level[order]


def linkage_matrix(edges: Edges, rows: int, ceiling: float | None = None) -> Floats:
    """SciPy's form: a row for each edge, then rows for the parts that no edge joins.

    SciPy cannot draw infinity, so those are joined at twice the highest edge or twice the
    `ceiling`, whichever is more; at 1 if both are 0. No cut up to the ceiling joins them.
    """
    matrix = np.empty((max(rows - 1, 0), 4))
    apart = 2 * float(edges[2].max(initial=ceiling or 0)) or 1.0
    _link(edges, apart, np.arange(max(2 * rows - 1, 0)), matrix)
    return matrix


@kernel
def _link(edges: Edges, apart: float, parent: Int64s, matrix: Floats) -> None:
    rows, merges = len(matrix) + 1, 0
    for index in range(len(edges[0]) + len(matrix)):
        if index < len(edges[0]):
            a, b, height = edges[0][index], edges[1][index], edges[2][index]
        else:  # after the edges, each row is tried against the first
            a, b, height = 0, index - len(edges[0]) + 1, apart
        a, b = find(parent, a), find(parent, b)
        if a != b:
            parent[a] = parent[b] = rows + merges
            size_a = matrix[a - rows, 3] if a >= rows else 1
            size_b = matrix[b - rows, 3] if b >= rows else 1
            matrix[merges, 0], matrix[merges, 1] = min(a, b), max(a, b)
            matrix[merges, 2], matrix[merges, 3] = height, size_a + size_b
            merges += 1
