"""The member with the least sum of distances to all members: exact, yet few sums are computed.

Each sum gives every other member two lower bounds. One is the triangle inequality. The other is
the tangent plane of the sum of chords, which is convex and never above the sum of arcs.
"""

import math

import numpy as np

from hdbgeo.core.levels import arc_of
from hdbgeo.native.kernel import Array, inline

Vectors = tuple[Array, Array, Array]
_TIE = 1e-12


@inline
def medoid(
    vectors: Vectors, weights: Array, first: int, count: int, bound: Array, arcs: Array
) -> int:
    """Of equally good members, the southernmost. `bound` and `arcs` are room for `count` floats."""
    x, y, z = vectors
    for index in range(count):
        bound[index] = 0.0
    best, best_sum, trial = first, np.inf, first
    while trial >= 0:
        arc_sum = chord_sum = weight = slope_x = slope_y = slope_z = 0.0
        for index in range(count):
            site = first + index
            dx, dy, dz = x[trial] - x[site], y[trial] - y[site], z[trial] - z[site]
            chord = math.sqrt(dx * dx + dy * dy + dz * dz)
            arcs[index] = arc_of(chord)
            weight += weights[site]
            arc_sum += weights[site] * arcs[index]
            chord_sum += weights[site] * chord
            spring = weights[site] / chord if chord else 0.0
            slope_x, slope_y, slope_z = (
                slope_x + spring * dx,
                slope_y + spring * dy,
                slope_z + spring * dz,
            )
        tied = abs(arc_sum - best_sum) <= arc_sum * _TIE
        if z[trial] < z[best] if tied else arc_sum < best_sum:
            best, best_sum = trial, arc_sum

        bound[trial - first] = np.inf
        done, trial, least = trial, -1, best_sum * (1 + 2 * _TIE)
        for index in range(count):
            site = first + index
            dx, dy, dz = x[site] - x[done], y[site] - y[done], z[site] - z[done]
            tangent = chord_sum + slope_x * dx + slope_y * dy + slope_z * dz
            bound[index] = max(bound[index], tangent, abs(arc_sum - weight * arcs[index]))
            if bound[index] < least:
                trial, least = site, bound[index]
    return best
