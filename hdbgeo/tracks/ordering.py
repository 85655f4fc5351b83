"""Puts fixes in order: by vehicle, then by time, with one fix for each moment."""

from functools import partial
from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Floats, Int32s, Int64s
from hdbgeo.native.kernel import inline, kernel
from hdbgeo.native.threads import parallel
from hdbgeo.tracks.records import Fixes

FIXES_PER_BATCH = 1 << 16  # few enough for the processor's cache


class Batch(NamedTuple):
    """The tracks of some whole vehicles."""

    rows: Int64s
    bounds: Int64s  # of each vehicle's track in `rows`
    seconds: Floats
    repeats: Int64s  # rows that were left out, as their vehicle has another fix at that time
    originals: Int64s  # the rows that stand for them


def in_order(fixes: Fixes, before: int = 0) -> list[Batch]:
    """There is always a batch, though it may be empty.

    If these are some whole batches of a log, `before` is the number of fixes in the earlier ones.
    """
    bounds = np.append(0, np.cumsum(count_fixes(fixes)))
    rows = np.empty(bounds[-1], np.int64)
    _deal((fixes.lat, fixes.lon, fixes.seconds), fixes.vehicle, bounds.copy(), rows)

    bounds = bounds[np.diff(bounds, prepend=-1) > 0]  # without the vehicles that have no fix
    cuts = batch_cuts(bounds, before)
    parts = [bounds[cuts[at] : cuts[at + 1] + 1] for at in range(len(cuts) - 1)]
    return parallel(partial(_batch, fixes, rows), parts or [bounds])


def count_fixes(fixes: Fixes) -> Int64s:
    """For each vehicle."""
    counts = np.zeros(int(fixes.vehicle.max(initial=0)) + 1, np.int64)
    _count((fixes.lat, fixes.lon, fixes.seconds), fixes.vehicle, counts)
    return counts


def batch_cuts(bounds: Int64s, before: int = 0) -> Int64s:
    """The vehicles with which batches begin, and then the end. `bounds` are those of the tracks."""
    marks = range(-before % FIXES_PER_BATCH, bounds[-1], FIXES_PER_BATCH)
    return np.unique(np.searchsorted(bounds, [0, *marks, bounds[-1]]))


def _batch(fixes: Fixes, all_rows: Int64s, bounds: Int64s) -> Batch:
    rows, bounds = all_rows[bounds[0] : bounds[-1]], bounds - bounds[0]
    seconds = fixes.seconds.take(rows)
    if (_waits(seconds, bounds) < 0).any():
        order = np.lexsort((seconds, fixes.vehicle.take(rows)))
        rows, seconds = rows[order], seconds[order]
    is_repeat = _waits(seconds, bounds) == 0
    if not is_repeat.any():
        return Batch(rows, bounds, seconds, rows[:0], rows[:0])

    # Of the fixes of one moment the lowest is kept, so that the order of the rows cannot matter.
    moment, tied = np.cumsum(~is_repeat) - 1, np.flatnonzero(is_repeat | np.roll(is_repeat, -1))
    columns = fixes.group, fixes.speed, fixes.lon, fixes.lat
    keys = [column[rows[tied]] for column in columns if column is not None]
    rows[tied] = rows[tied[np.lexsort((*keys, moment[tied]))]]
    kept = rows[~is_repeat]
    bounds = np.append(moment[bounds[:-1]], len(kept))
    return Batch(kept, bounds, seconds[~is_repeat], rows[is_repeat], kept[moment[is_repeat]])


def _waits(seconds: Floats, bounds: Int64s) -> Floats:
    """The time since the fix before, which is infinite at the start of a track."""
    waits = np.empty(len(seconds))
    np.subtract(seconds[1:], seconds[:-1], out=waits[1:])
    waits[bounds[:-1]] = np.inf
    return waits


@kernel
def _count(located: tuple[Floats, Floats, Floats], vehicle: Int32s, counts: Int64s) -> None:
    for row in range(len(vehicle)):
        if _is_fix(located, vehicle, row):
            counts[vehicle[row]] += 1


@kernel
def _deal(
    located: tuple[Floats, Floats, Floats], vehicle: Int32s, cursor: Int64s, rows: Int64s
) -> None:
    for row in range(len(vehicle)):
        if _is_fix(located, vehicle, row):
            rows[cursor[vehicle[row]]] = row
            cursor[vehicle[row]] += 1


@inline
def _is_fix(located: tuple[Floats, Floats, Floats], vehicle: Int32s, row: int) -> bool:
    lat, lon, seconds = located
    return vehicle[row] >= 0 and abs(lat[row] + lon[row] + seconds[row]) < np.inf
