"""Weighted selection in linear time."""

from hdbgeo.arrays import Floats
from hdbgeo.native.kernel import inline


@inline
def weighted_quantile(values: Floats, weights: Floats, start: int, stop: int, needed: float) -> int:
    """Reorder the pairs in this range, and return where the weights, in rising order of value,
    first add up to `needed`. No earlier value is larger. Returns `stop` if they never do.
    """
    low, high, seed = start, stop, 1
    while low < high:
        seed = seed * 48271 & 0x7FFFFFFF  # no order that occurs in data makes these pivots bad
        pivot = values[low + (seed * (high - low) >> 31)]
        less, weight_less = _move_forward(values, weights, low, high, pivot, False)
        if weight_less >= needed:
            high = less
            continue
        equal, weight_equal = _move_forward(values, weights, less, high, pivot, True)
        if equal == less:  # a NaN, which would never be passed
            break
        needed -= weight_less
        if weight_equal >= needed:
            while needed > weights[less]:
                needed -= weights[less]
                less += 1
            return less
        low, needed = equal, needed - weight_equal
    return stop


@inline
def _move_forward(
    values: Floats, weights: Floats, low: int, high: int, pivot: float, equal: bool
) -> tuple[int, float]:
    """Move the values below the pivot, or equal to it, to the front: their end and their weight."""
    moved = 0.0
    for index in range(low, high):
        value, weight = values[index], weights[index]
        values[index], weights[index] = values[low], weights[low]
        values[low], weights[low] = value, weight
        taken = value == pivot if equal else value < pivot
        moved += weight * taken
        low += taken
    return low, moved
