"""The values at given ranks among those of all parts, without bringing the parts together."""

import math

import numpy as np

from hdbgeo.arrays import Floats, Int64s
from hdbgeo.log.parts import Part, Parts, joined


def ranked(parts: Parts, name: str, count: int, ranks: Int64s) -> Floats:
    """The parts keep `count` values under this name, none of them NaN. Ranks count from 0."""
    if len(parts) == 1:
        return np.partition(parts[0][name], ranks)[ranks]
    # Each mark stands for `stride` values, so the marks misplace a rank by less than one a part.
    stride = math.isqrt(count // len(parts)) + 1
    marks = np.sort(np.concatenate(parts.each(_marks, name, stride)))
    marks = np.concatenate([np.full(len(parts), -np.inf), marks, np.full(len(parts), np.inf)])
    bands = list(zip(marks[ranks // stride], marks[ranks // stride + len(parts)], strict=True))
    found = []
    for rank, band in zip(ranks, zip(*parts.each(_within, name, bands), strict=True), strict=True):
        below, values, counts = joined(band)
        order = np.argsort(values)
        found.append(values[order[np.cumsum(counts[order]).searchsorted(rank - below.sum() + 1)]])
    return np.array(found)


def _marks(part: Part, name: str, stride: int) -> Floats:
    return np.sort(part[name])[stride - 1 :: stride]


def _within(
    part: Part, name: str, bands: list[tuple[float, float]]
) -> list[tuple[Int64s, Floats, Int64s]]:
    """For each band: how many values lie below it, and those in it with their counts."""
    values = part[name]
    return [
        (
            np.array([np.count_nonzero(values < low)]),
            *np.unique(values[(low <= values) & (values <= high)], return_counts=True),
        )
        for low, high in bands
    ]
