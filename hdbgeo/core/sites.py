"""Puts rows in spatial order, and collapses equal positions into weighted sites.

Rows are halved, again and again, at the middle of their bounding box's longest side. That adapts to
any spread, so a far outlier costs one more pass. The order of the sites does not depend on that of
the rows.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Floats, Int32s, Int64s, UInt16s
from hdbgeo.native.kernel import inline, kernel
from hdbgeo.native.lanes import (
    WIDTH,
    bits,
    count_bits,
    greater,
    lane,
    lesser,
    load,
    load_quad,
    scratch,
    store_quad,
)
from hdbgeo.native.threads import parallel, spans

_BLOCK_ROWS = 1 << 14
# Depths that stand for no cut at all.
_UNCUT, _SAME_SITE = 0xFFFE, 0xFFFF


class Sites(NamedTuple):
    """Distinct positions, group by group."""

    x: Floats
    y: Floats
    z: Floats
    weight: Int64s
    depth: UInt16s  # of the cut before each site, and after the last; 0 between groups
    of_row: Int32s  # each row's site; -1 if its group is negative


def collect_sites(records: Floats, weights: Int64s | None, groups: Int32s | None) -> Sites:
    """Collapse `records` (x, y, z, row), which are reordered. Negative groups are left out."""
    of_row = np.empty(len(records), np.int32)
    starts = np.unique([0, len(records)])
    if groups is not None:
        of_row.fill(-1)
        records, starts = _by_group(records, groups)
    depth = np.empty(len(records) + 1, np.uint16)
    depth[starts] = 0
    run_end = np.empty(len(records), np.int32)
    run_end[starts[:-1]] = starts[1:]

    blocks = _cut_blocks(records, depth, run_end, starts)
    counts = _cut.on(records, depth, run_end, WIDTH)(blocks)
    *firsts, count = np.cumsum([0, *counts]).tolist()
    x, y, z = np.empty(count), np.empty(count), np.empty(count)
    sites = Sites(x, y, z, np.zeros(count, np.int64), np.zeros(count + 1, np.uint16), of_row)
    weights = np.empty(0, np.int64) if weights is None else weights
    parallel(
        lambda job: _emit(*job[0], job[1], records, depth, weights, sites),
        list(zip(blocks, firsts, strict=True)),
    )
    return sites


def _by_group(records: Floats, groups: Int32s) -> tuple[Floats, Int64s]:
    """The records of each group together, and where each group starts."""
    bounds = np.cumsum(np.bincount(groups + 1, minlength=1))
    bounds -= bounds[0]
    rows, grouped = np.empty(bounds[-1], np.int32), np.empty((bounds[-1], 4))
    list_rows(groups, bounds.copy(), rows)
    _take.over(len(rows), records, rows, grouped)
    return grouped, np.unique(bounds)


@kernel
def list_rows(of_row: Int32s, cursor: Int64s, rows: Int32s) -> None:
    """List each row at the cursor of its number, unless that is negative."""
    for row in range(len(of_row)):
        number = of_row[row]
        if number >= 0:
            rows[cursor[number]] = row
            cursor[number] += 1


@kernel
def _take(start: int, stop: int, records: Floats, rows: Int32s, taken: Floats) -> None:
    for index in range(start, stop):
        store_quad(taken, index, load_quad(records, rows[index]))


def _cut_blocks(
    records: Floats, depth: UInt16s, run_end: Int32s, starts: Int64s
) -> list[tuple[int, int]]:
    """Make the first cuts, one at a time, until there are ranges for threads to finish alone."""
    if len(records) <= _BLOCK_ROWS:
        return spans(len(records), _BLOCK_ROWS)

    def halve(run: tuple[int, int]) -> list[tuple[int, int]]:
        start, stop = run
        _cut(start, stop, records, depth, run_end, stop - start - 1)
        middle = int(run_end[start])
        return [(start, middle), (middle, stop)] if middle < stop else []

    cuts = [starts]
    runs = [(starts[i], starts[i + 1]) for i in np.flatnonzero(np.diff(starts) > _BLOCK_ROWS)]
    while runs:
        halves = [half for pair in parallel(halve, runs) for half in pair]
        cuts.append(np.array([start for start, _ in halves], np.int64))
        runs = [(start, stop) for start, stop in halves if stop - start > _BLOCK_ROWS]
    starts = np.unique(np.concatenate(cuts))
    marks = np.append(np.arange(0, len(records), _BLOCK_ROWS), len(records))
    return list(pairwise(np.unique(starts[np.searchsorted(starts, marks)]).tolist()))


@kernel
def _cut(start: int, stop: int, records: Floats, depth: UInt16s, run_end: Int32s, most: int) -> int:
    """Halve runs until none has over `most` rows. If that is the last cut, count the sites."""
    columns = scratch(4 * WIDTH, np.float64)
    sites = 0
    while start < stop:
        end = run_end[start]
        middle = _partition(records, start, end) if end - start > most else start
        if middle > start:
            depth[middle] = max(depth[start], depth[end]) + 1
            run_end[start], run_end[middle] = middle, end
            continue
        if most == WIDTH and end - start <= WIDTH:
            sites += _sort_run(records, depth, start, end, columns)
        elif most == WIDTH:
            sites += 1
            for index in range(start + 1, end):
                depth[index] = _SAME_SITE
        start = end
    return sites


@inline
def _partition(records: Floats, start: int, stop: int) -> int:
    """Where the upper half begins, or `start` if all rows are at one position."""
    low = high = load_quad(records, start)
    for index in range(start + 1, stop):
        record = load_quad(records, index)
        low, high = lesser(low, record), greater(high, record)
    extent = high - low
    axis = 1 if lane(extent, 1) > lane(extent, 0) else 0
    axis = 2 if lane(extent, 2) > lane(extent, axis) else axis
    if lane(extent, axis) == 0:
        return start
    pivot = lane(low, axis) + lane(extent, axis) / 2
    if pivot == lane(low, axis):  # the two ends are neighbouring floats
        pivot = lane(high, axis)
    middle = start
    for index in range(start, stop):  # always swapping is faster than a branch
        record, is_below = load_quad(records, index), records[index, axis] < pivot
        store_quad(records, index, load_quad(records, middle))
        store_quad(records, middle, record)
        middle += is_below
    return middle


@inline
def _sort_run(records: Floats, depth: UInt16s, start: int, stop: int, columns: Floats) -> int:
    """Sort a few rows by position, mark the repeats, and count the others."""
    count = stop - start
    for index in range(count):
        for axis in range(4):
            columns[axis * WIDTH + index] = records[start + index, axis]
    xs = load(columns, 0, count, np.inf)
    ys = load(columns, WIDTH, WIDTH + count, np.inf)
    zs = load(columns, 2 * WIDTH, 2 * WIDTH + count, np.inf)
    distinct = 0
    for index in range(count):
        x, y, z = columns[index], columns[WIDTH + index], columns[2 * WIDTH + index]
        before, same, earlier = bits(xs < x), bits(xs == x), (1 << index) - 1
        if same != 1 << index:  # only then do y and z matter
            before |= same & bits((ys < y) | (ys == y) & (zs < z))
            same &= bits((ys == y) & (zs == z))
        repeats = count_bits(same & earlier)
        place = start + count_bits(before) + repeats
        for axis in range(4):
            records[place, axis] = columns[axis * WIDTH + index]
        if place > start:
            depth[place] = _SAME_SITE if repeats else _UNCUT
        distinct += repeats == 0
    return distinct


@kernel
def _emit(
    start: int,
    stop: int,
    first: int,
    records: Floats,
    depth: UInt16s,
    weights: Int64s,
    sites: Sites,
) -> None:
    site = first - 1
    for index in range(start, stop):
        if depth[index] != _SAME_SITE:
            site += 1
            sites.x[site] = records[index, 0]
            sites.y[site] = records[index, 1]
            sites.z[site] = records[index, 2]
            sites.depth[site] = depth[index]
        row = int(records[index, 3])
        sites.of_row[row] = site
        sites.weight[site] += weights[row] if len(weights) else 1
