"""Measures how well a split of a log's rows into vehicles gives paths that could be driven."""

from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Floats, Int32s, Int64s
from hdbgeo.tracks.cleaning import LEAP_M_S
from hdbgeo.tracks.geometry import lengths_m, vectors
from hdbgeo.tracks.records import Fixes

_SPELLS, _ROWS_PER_SPELL = 3, 8_000
_ELSEWHERE_M = 500.0  # more than a vehicle drives while a clock in whole minutes stands still
_MOST_LEAPS = 0.03


class Sample(NamedTuple):
    """All fixes of some spells of time, in order of time."""

    rows: Int64s
    spell: Int64s
    seconds: Floats
    points: Floats


class Fit(NamedTuple):
    step_m: float  # the mean distance from a fix to the next of its vehicle
    leaps: float  # the share of those steps that nobody could drive
    roaming: float  # the share of fixes whose vehicle is not always in one place

    @property
    def is_mixed(self) -> bool:
        return self.leaps > _MOST_LEAPS

    def untangles(self, coarser: "Fit") -> bool:
        """A path that goes to and fro between vehicles is far longer than theirs."""
        return 2 * self.step_m < coarser.step_m


def sample_of(fixes: Fixes) -> Sample:
    rows = np.flatnonzero(np.isfinite(fixes.seconds + fixes.lat))
    seconds, spell = fixes.seconds[rows], np.zeros(len(rows), np.int64)
    if len(rows) > 2 * _SPELLS * _ROWS_PER_SPELL:
        middles = (np.arange(_SPELLS) * 2 + 1) * len(rows) // (2 * _SPELLS)
        ranks = middles[:, None] + np.array([-1, 1]) * (_ROWS_PER_SPELL // 2)
        for number, (start, end) in enumerate(np.sort(seconds)[ranks], 1):
            spell[(start <= seconds) & (seconds <= end)] = number
        rows, spell = rows[spell > 0], spell[spell > 0]
    order = np.lexsort((fixes.lon[rows], fixes.lat[rows], fixes.seconds[rows]))
    rows = rows[order]
    return Sample(
        rows, spell[order], fixes.seconds[rows], vectors(fixes.lat[rows], fixes.lon[rows])
    )


def fit_of(sample: Sample, vehicle: Int32s) -> Fit:
    """`vehicle` has an entry for each fix of the sample."""
    order = np.argsort(vehicle, kind="stable")
    points, is_same = sample.points[order], np.diff(vehicle[order], prepend=-1) == 0
    steps = np.flatnonzero(is_same & (np.diff(sample.spell[order], prepend=-1) == 0))
    if not len(steps):
        return Fit(np.inf, 0, 0)
    metres = lengths_m(points[steps] - points[steps - 1])
    seconds = sample.seconds[order[steps]] - sample.seconds[order[steps - 1]]
    starts, which = np.flatnonzero(~is_same), np.cumsum(~is_same) - 1
    farthest_m = np.maximum.reduceat(lengths_m(points - points[starts[which]]), starts)
    return Fit(
        float(metres.mean()),
        float(np.mean(metres > _ELSEWHERE_M + LEAP_M_S * seconds)),
        float(np.mean(farthest_m[which] > _ELSEWHERE_M)),
    )
