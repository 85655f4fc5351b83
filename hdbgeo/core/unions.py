"""Components of a forest, and one forest from the edges of several."""

import numpy as np

from hdbgeo.arrays import Int32s, Int64s, Integers
from hdbgeo.core.forest import Edges, empty_slots, find
from hdbgeo.native.kernel import kernel


def lightest_forest(edges: Edges, count: int) -> Edges:
    """Kruskal's method: the slots of a Forest over `count` sites."""
    slots, parent = empty_slots(count), np.arange(count, dtype=np.int32)
    _unite(np.argsort(edges[2]), edges, parent, slots)
    return slots


def components_of(a: Integers, b: Integers, count: int) -> Int32s:
    """For each site, the lowest that these links connect it to."""
    parent = np.arange(count, dtype=np.int32)
    _unite(np.arange(len(a)), (a, b, np.zeros(len(a))), parent, empty_slots(count))
    return parent


@kernel
def _unite(order: Int64s, edges: Edges, parent: Int32s, slots: Edges) -> None:
    for index in range(len(order)):
        edge = order[index]
        one, other = find(parent, edges[0][edge]), find(parent, edges[1][edge])
        if one != other:
            # A root is its component's lowest site. The other stops being one, and takes the edge.
            slot = max(one, other)
            parent[slot] = min(one, other)
            slots[0][slot], slots[1][slot], slots[2][slot] = (
                edges[0][edge],
                edges[1][edge],
                edges[2][edge],
            )
    for site in range(len(parent)):  # a parent is a lower site, so it already points at its root
        parent[site] = parent[parent[site]]
