"""The record at which all ways of measuring distance meet."""

from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Floats, Int64s, Integers
from hdbgeo.native.kernel import inline

Edges = tuple[Integers, Integers, Floats]  # two sites and a weight, for each slot


class Forest(NamedTuple):
    """A minimum spanning forest under mutual reachability.

    There is a slot for each site, and each slot holds an edge or, if `a` equals `b`, none.

    An edge's slot is a site of the edge's own component. So the slots of some whole components are
    a forest of those, which is how tiles cut one apart. Condensing is right for any order of
    slots, and fastest when an edge's slot is near its sites.
    """

    a: Integers
    b: Integers
    level: Floats
    core_level: Floats  # of each site; infinite if it has no core distance under the ceiling
    weight: Int64s  # of each site


def empty_slots(count: int) -> Edges:
    a, b = np.zeros((2, count), np.int32)
    return a, b, np.zeros(count)


@inline
def find(parent: Integers, member: int) -> int:
    """The root in a union-find. Threads may share it while no roots are joined."""
    while parent[member] != member:
        above = parent[parent[member]]
        parent[member] = above
        member = above
    return member
