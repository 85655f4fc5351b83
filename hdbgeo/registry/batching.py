"""Which of a run's rows are counted, for which days, and which earlier batches they replace."""

import datetime
import zlib
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Bools, Floats, Int32s, Int64s
from hdbgeo.registry.migration import EPOCH
from hdbgeo.registry.records import Batch, State
from hdbgeo.registry.sketch import Hashes, hashes, likeness, sketch
from hdbgeo.times.dates import DAY_S
from hdbgeo.times.moments import Times

_UNLIKE, _ALIKE = 0.125, 0.5
_FAR_MORE = 4  # times as many rows
_BEYOND_SKETCHES = 16  # times as many rows; a part so small may leave no trace in a sketch
_MOST_TRIMMED = 0.2  # of a batch's span, by a corrected export
_FEW_ROWS = 3
_LAST_DAY = (datetime.date.max - EPOCH).days


class Rows(NamedTuple):
    """The rows of a run. A row with NaN for its position or its time is not counted."""

    lat: Floats
    lon: Floats
    times: Times | None = None
    weights: Floats | Int64s | None = None
    are_summaries: bool = False  # of rows that we do not see, so a sketch cannot tell them apart
    details: tuple[Floats, ...] = ()  # whatever else decides a row's stops, as whole numbers


def group_details(names: list[str] | None, codes: Int32s | None) -> tuple[Floats, ...]:
    """By name, since a group's code depends on which others the run has."""
    if not names or codes is None:
        return ()
    return (np.array([zlib.crc32(name.encode()) for name in names], float)[codes],)


class Marks(NamedTuple):
    """Digests of a run."""

    given: str
    found: str
    setting: int  # of what, besides the rows, decides the counts


class Plan(NamedTuple):
    batches: list[Batch]
    batch_of: Int64s  # for each row, the number of its batch, or -1
    replaced: list[Batch]
    passed_over: int  # rows in spans of time that keep their earlier count
    doubled: tuple[int, ...] = ()  # days that now have other rows for one span of time


class _Timeline(NamedTuple):
    """The usable rows, in the order of time."""

    seconds: Floats
    day: Int64s
    places: Hashes
    times: Hashes | None
    whole: Hashes  # of all that a row says
    spots: str  # a digest of all that the rows say but their times

    def check(self, part: slice, setting: int) -> str:
        return f"{(int(self.whole[part].sum()) + setting) % 2**48:x}"

    def during(self, start: float, end: float) -> slice:
        return slice(self.seconds.searchsorted(start), self.seconds.searchsorted(end, "right"))


def checksum(rows: Rows) -> int:
    """The same for any order of the rows."""
    return int(_row_hashes(rows).sum())


def _row_hashes(rows: Rows) -> Hashes:
    weights = np.ones(len(rows.lat)) if rows.weights is None else rows.weights.astype(float)
    seconds = [rows.times.local()] if rows.times else []
    return hashes(rows.lat * 1e7, rows.lon * 1e7, weights, *seconds, *rows.details)


def plan(
    state: State,
    rows: Rows,
    run: Marks,
    date: datetime.date | None,
    replace: bool,
    shared: Bools,
) -> Plan:
    """`shared` says, for each batch, whether this run has found much the same stops."""
    usable = ~np.isnan(rows.lat)
    if rows.times:
        usable &= rows.times.local() // DAY_S <= _LAST_DAY
    order = np.flatnonzero(usable)
    if rows.times:
        order = order[np.argsort(rows.times.seconds[order], kind="stable")]
    if not len(order):
        return Plan([], np.full(len(usable), -1), [], 0)
    line = _timeline(state, rows, order, date, run.given)
    counts = np.ones(len(order), bool)
    for span in state.closed:
        counts[line.during(*span)] = False

    replaced, doubled = [], []
    forced = _forced_out(state.batches, line) if replace else set()
    forced |= _with_other_times(state.batches, line)
    for batch, has_same_stops in zip(state.batches, shared, strict=True):
        inside = line.during(batch.start, batch.end)
        if batch.number in forced:
            replaced.append(batch)
        elif inside.start == inside.stop:
            continue
        elif batch.check == line.check(inside, run.setting):
            counts[inside] = False
        elif _are_other_rows(batch, line, inside, has_same_stops):
            # Without times, rows elsewhere are more likely the same ones with corrected positions.
            is_correction = rows.are_summaries or not (rows.times or has_same_stops)
            if date and is_correction:
                replaced.append(batch)
            elif rows.times or date:
                doubled.append(batch.day)
        elif _supersedes(batch, line, inside, state):
            replaced.append(batch)
        else:
            counts[inside] = False
    for batch in replaced:  # a batch that stays must not keep these rows from taking its place
        counts[line.during(batch.start, batch.end)] = True

    batch_of, batches = np.full(len(usable), -1), []
    for number, part in enumerate(_parts(line, counts), state.next_batch):
        batch_of[order[part]] = number
        batches.append(_batch(number, line, part, run, not (rows.times or date)))
    passed_over = int(np.count_nonzero(~counts))
    return Plan(batches, batch_of, replaced, passed_over, tuple(doubled) if batches else ())


def _timeline(
    state: State, rows: Rows, order: Int64s, date: datetime.date | None, given: str
) -> _Timeline:
    """Rows without hours are put at noon. Without a date, they are today's unless seen before."""
    places = hashes(rows.lat[order] * 1e7, rows.lon[order] * 1e7)
    whole = _row_hashes(rows)[order]
    spots = f"{int(_row_hashes(rows._replace(times=None))[order].sum()) % 2**48:x}"
    if rows.times:
        times = rows.times.at(order)
        day = (times.local() // DAY_S).astype(np.int64)
        if not times.has_hours():
            return _Timeline((day + 0.5) * DAY_S, day, places, None, whole, spots)
        return _Timeline(times.seconds, day, places, hashes(times.seconds), whole, spots)
    today = ((date or datetime.datetime.now(datetime.UTC).date()) - EPOCH).days
    own = sketch(places)
    for batch in state.batches if date is None else []:
        # Docks have the same positions every day, so the number of rows must agree as well.
        is_alike = not rows.are_summaries and (batch.places, batch.rows) == (own, len(order))
        if batch.is_undated and (is_alike or batch.given == given):
            today = batch.day
    day = np.full(len(order), today)
    return _Timeline((day + 0.5) * DAY_S, day, places, None, whole, spots)


def _forced_out(batches: list[Batch], line: _Timeline) -> set[int]:
    """The batches that `replace` drops. Those of a neighbouring service day are not among them."""
    days, rows = np.unique(line.day, return_counts=True)
    main = days[2 * rows >= rows.max()].tolist()
    reach_beyond = {batch.given for batch in batches if batch.day not in main}

    def goes(batch: Batch) -> bool:
        if batch.day in main and batch.given not in reach_beyond:
            return True
        seconds = line.seconds[line.during(batch.start, batch.end)]
        if not len(seconds) or (batch.times and 2 * np.ptp(seconds) < batch.end - batch.start):
            return False
        return main[0] <= batch.day <= main[-1] or len(seconds) * _FAR_MORE >= batch.rows

    return {batch.number for batch in batches if goes(batch)}


def _with_other_times(batches: list[Batch], line: _Timeline) -> set[int]:
    """The batches of an export with the very same positions, whose clock was some hours off."""
    same = [batch for batch in batches if batch.spots == line.spots and batch.times]
    found = set()
    for given in {batch.given for batch in same} if line.times is not None else ():
        run = [batch for batch in same if batch.given == given]
        span = min(batch.start for batch in run), max(batch.end for batch in run)
        shared = line.seconds[line.during(*span)]
        if 2 * len(shared) >= len(line.seconds) and span != tuple(line.seconds[[0, -1]]):
            found |= {batch.number for batch in run}
    return found


def _are_other_rows(batch: Batch, line: _Timeline, inside: slice, has_same_stops: bool) -> bool:
    """A corrected export keeps its times or its positions. Another fleet's shares neither."""
    by_place, by_time = _likeness(batch, line, inside)
    if line.times is None:
        return by_place < _UNLIKE
    alike = max(by_time, by_place * has_same_stops)  # other groups may use the same docks
    fewer, more = sorted([inside.stop - inside.start, batch.rows])
    if more <= _FAR_MORE * fewer:
        return alike < _UNLIKE
    if not has_same_stops:
        return alike < _UNLIKE / 2
    return alike == 0 and fewer > _FEW_ROWS and more <= _BEYOND_SKETCHES * fewer


def _likeness(batch: Batch, line: _Timeline, inside: slice) -> tuple[float, float]:
    """Of the positions, and of the times."""
    by_place = likeness(batch.places, sketch(line.places[inside]))
    if batch.times and line.times is not None:
        return by_place, likeness(batch.times, sketch(line.times[inside]))
    return by_place, 0.0


def _supersedes(batch: Batch, line: _Timeline, inside: slice, state: State) -> bool:
    """Whether the run has the batch's rows again, perhaps corrected, and not just a part."""
    rows = inside.stop - inside.start
    if rows > _FAR_MORE * batch.rows or line.times is None:
        return True
    if rows * _FAR_MORE < batch.rows and max(_likeness(batch, line, inside)) < _ALIKE:
        return False  # a few stray rows
    if not batch.times:
        return True
    first, last = line.seconds[inside][[0, -1]]
    trimmed = 1 - (last - first) / (batch.end - batch.start) if batch.end > batch.start else 0
    if trimmed * batch.rows <= _FEW_ROWS:
        return True
    # A window that slides on gains at one end what it loses at the other. A correction does not.
    same_run = [other for other in state.batches if other.given == batch.given]
    before = line.during(min(b.start for b in same_run), max(b.end for b in same_run))
    gained = len(line.seconds) - (before.stop - before.start)
    return bool(trimmed <= _MOST_TRIMMED and gained <= _FEW_ROWS)


def _parts(line: _Timeline, counts: Bools) -> list[slice]:
    """The stretches of counted rows that lie within one day."""
    edges = np.flatnonzero(np.diff(line.day) | np.diff(counts)) + 1
    bounds = [0, *edges.tolist(), len(counts)]
    return [slice(*span) for span in pairwise(bounds) if counts[span[0]]]


def _batch(number: int, line: _Timeline, part: slice, run: Marks, is_undated: bool) -> Batch:
    day, (start, end) = int(line.day[part.start]), line.seconds[part][[0, -1]].tolist()
    if line.times is None:
        start, end = float(day * DAY_S), (day + 1) * DAY_S - 0.001
    return Batch(
        number,
        day,
        start,
        end,
        part.stop - part.start,
        run.given,
        run.found,
        line.check(part, run.setting),
        sketch(line.places[part]),
        "" if line.times is None else sketch(line.times[part]),
        is_undated,
        line.spots,
    )
