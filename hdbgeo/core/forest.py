"""The record at which all ways of measuring distance meet."""

from typing import NamedTuple

import numpy as np

from hdbgeo.native.kernel import Array, inline

Edges = tuple[Array, Array, Array]  # two sites and a weight, for each slot


class Forest(NamedTuple):
    """A minimum spanning forest under mutual reachability.

    There is a slot for each site, and each slot holds an edge or, if `a` equals `b`, none. Any
    order of slots is right; condensing is fastest when an edge's slot is near its sites.
    """

    a: Array  # int32
    b: Array
    level: Array
    core_level: Array  # of each site; infinite if it has no core distance under the ceiling
    weight: Array  # of each site


def empty_slots(count: int) -> Edges:
    a, b = np.zeros((2, count), np.int32)
    return a, b, np.zeros(count)


@inline
def find(parent: Array, member: int) -> int:
    """The root in a union-find. Threads may share it while no roots are joined."""
    while parent[member] != member:
        above = parent[parent[member]]
        parent[member] = above
        member = above
    return member
