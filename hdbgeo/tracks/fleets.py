"""Brings each vehicle's fixes together, from whichever parts of the log they are in."""

from functools import partial
from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Int32s, Int64s
from hdbgeo.errors import InputError
from hdbgeo.log.parts import Part, Parts, added
from hdbgeo.log.regrouping import Regrouped, cuts_for, regroup
from hdbgeo.tracks.ordering import batch_cuts, count_fixes
from hdbgeo.tracks.records import Fixes, ReadFixes

_BYTES_PER_FIX = 250  # at the peak of finding the stays of one long track


class Fleets(NamedTuple):
    """A fleet is a part that keeps the "fixes" of some whole vehicles, in the vehicles' order."""

    regrouped: Regrouped
    before: Int64s  # for each, the fixes of the earlier ones

    @property
    def parts(self) -> Parts:
        return self.regrouped.parts


def gather_fleets(log: Parts, read: ReadFixes) -> Fleets:
    """Fleets are made of whole batches, which are thus the same however the log was divided."""
    cuts, before = np.empty(0, np.int64), np.zeros(1, np.int64)
    if len(log) > 1:
        counts = added(log.each(_count, read))
        _check_fits(int(counts.max()), log.crew.task_bytes)
        bounds = np.append(0, np.cumsum(counts))
        batches = batch_cuts(bounds)
        cuts = batches[cuts_for(np.diff(bounds[batches]), log.crew.usual_rows)]
        before = np.append(0, bounds[cuts])
    return Fleets(regroup(log, partial(_by_vehicle, read), "fixes", cuts), before)


def _check_fits(fixes: int, task_bytes: float) -> None:
    if fixes * _BYTES_PER_FIX > task_bytes:
        raise InputError(
            f"one vehicle has {fixes:,} fixes, but a worker's memory takes "
            f"{int(task_bytes / _BYTES_PER_FIX):,}. Name a column that tells shorter tracks apart "
            "with --vehicle, or give the workers more memory"
        )


def _count(part: Part, read: ReadFixes) -> Int64s:
    return count_fixes(read(part))


def _by_vehicle(read: ReadFixes, part: Part) -> tuple[Int32s, Fixes]:
    fixes = read(part)
    return fixes.vehicle, fixes
