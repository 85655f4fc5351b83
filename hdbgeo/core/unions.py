"""Components of a forest, and one forest from the edges of several."""

import numpy as np

from hdbgeo.core.forest import Edges, empty_slots, find
from hdbgeo.native.kernel import Array, kernel


def lightest_forest(edges: Edges, count: int) -> Edges:
    """Kruskal's method: the slots of a Forest over `count` sites."""
    slots, parent = empty_slots(count), np.arange(count, dtype=np.int32)
    _unite(np.argsort(edges[2]), edges, parent, slots)
    return slots


def components_of(a: Array, b: Array, count: int) -> Array:
    """For each site, the lowest that these links connect it to."""
    parent = np.arange(count, dtype=np.int32)
    _unite(np.arange(len(a)), (a, b, np.zeros(len(a))), parent, empty_slots(count))
    return parent


@kernel
def _unite(order: Array, edges: Edges, parent: Array, slots: Edges) -> None:
    for edge in order:
        one, other = find(parent, edges[0][edge]), find(parent, edges[1][edge])
        if one != other:
            slot = max(one, other)
            parent[slot] = min(one, other)
            slots[0][slot], slots[1][slot], slots[2][slot] = (
                edges[0][edge],
                edges[1][edge],
                edges[2][edge],
            )
    for site in range(len(parent)):
        parent[site] = parent[parent[site]]
