"""What each open batch has shown of each stop, as one table."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Bools, Int64s
from hdbgeo.registry.records import Batch, Stop

UNSEEN, FOUND, SURE = range(3)
UNITS_PER_DEGREE = 1e7


class Entries(NamedTuple):
    stop: Int64s
    batch: Int64s
    visits: Int64s  # those that got its id
    core: Int64s  # the visits right at it, whether they got its id or not
    ring: Int64s  # those around it
    sighting: Int64s  # UNSEEN, FOUND or SURE
    north: Int64s  # from the stop to the middle of its core, in UNITS_PER_DEGREE
    east: Int64s

    def only(self, kept: Bools | Int64s) -> "Entries":
        return Entries._make(column[kept] for column in self)

    def joined(self, other: "Entries") -> "Entries":
        return Entries._make(map(np.concatenate, zip(self, other, strict=True)))

    def of(self, batches: list[Batch]) -> Bools:
        return np.isin(self.batch, [batch.number for batch in batches])

    def days(self, batches: list[Batch]) -> Int64s:
        numbers, days = np.array(sorted((b.number, b.day) for b in batches), int).reshape(-1, 2).T
        found: Int64s = days[numbers.searchsorted(self.batch)]
        return found


ENTRY_WIDTH = len(Entries._fields) - 1


def entries_of(stops: list[Stop]) -> Entries:
    counts = [len(stop.history.entries) // ENTRY_WIDTH for stop in stops]
    numbers = np.fromiter(chain.from_iterable(stop.history.entries for stop in stops), np.int64)
    return Entries(np.repeat(np.arange(len(stops)), counts), *numbers.reshape(-1, ENTRY_WIDTH).T)


def store(entries: Entries, stops: list[Stop]) -> None:
    entries = entries.only(np.lexsort((entries.batch, entries.stop)))
    numbers = np.column_stack(entries[1:]).ravel().tolist()
    bounds = (entries.stop.searchsorted(np.arange(len(stops) + 1)) * ENTRY_WIDTH).tolist()
    for stop, start, end in zip(stops, bounds, bounds[1:], strict=False):
        stop.history.entries = numbers[start:end]
