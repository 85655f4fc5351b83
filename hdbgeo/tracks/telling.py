"""Tells the track of a vehicle from a log of pick-ups that has a vehicle and a time."""

import numpy as np

from hdbgeo.arrays import Bools, Floats, Int64s
from hdbgeo.log.parts import Part, Parts, added, joined, rows_in
from hdbgeo.log.ranking import ranked
from hdbgeo.tracks.cleaning import LEAP_M, LEAP_M_S
from hdbgeo.tracks.geometry import lengths_m, vectors
from hdbgeo.tracks.ordering import in_order
from hdbgeo.tracks.records import Fixes, ReadFixes
from hdbgeo.tracks.steps import GAP_S

_SAMPLE_ROWS = 12_000
_LEAST_STEPS = 8
_MOVE_M = 50.0  # more than GPS scatter
_DENSE_S = 20.0  # nobody drives from one pick-up to the next in less
# Shares of steps that go on. Among random places a third do, and in a random walk half.
_AT_RANDOM, _ALONG_ROADS = 0.45, 0.65


def looks_like_tracks(log: Parts, read: ReadFixes) -> bool | None:
    """None if there are too few rows, or if they follow a route at no steady rate."""
    sample = _sample(log, read)
    batches = in_order(sample)
    rows = np.concatenate([batch.rows for batch in batches])
    points = vectors(sample.lat, sample.lon)
    at_once = np.vstack([points[batch.repeats] - points[batch.originals] for batch in batches])
    if np.count_nonzero(lengths_m(at_once) > _MOVE_M) > len(rows):
        return False  # no vehicle is mostly in two places
    is_step = np.diff(sample.vehicle[rows]) == 0
    seconds = np.diff(sample.seconds[rows])[is_step]
    chords = np.diff(points[rows], axis=0)[is_step]
    if not len(seconds) or np.median(seconds) > 1.1 * GAP_S:
        return False
    if len(seconds) < _LEAST_STEPS:
        is_one_trip = len(seconds) >= max(len(rows) / 2, 2)  # a single step is always steady
        return None if is_one_trip and _is_steady(seconds) else False
    return _judge(seconds, chords)


def _judge(seconds: Floats, chords: Floats) -> bool | None:
    metres = lengths_m(chords)
    if np.mean(metres > np.maximum(LEAP_M, 2 * LEAP_M_S * seconds)) > 0.25:
        return False  # no one vehicle is that fast
    moves = metres > _MOVE_M
    if moves.mean() < 0.1 and _is_steady(seconds):
        return True  # a fix every few metres, or a vehicle that stands
    if not moves.any():
        return _goes_on(chords) > _ALONG_ROADS
    move_s, halts = np.median(seconds[moves]), seconds[~moves]
    if move_s > _DENSE_S and moves.mean() < 0.9 and np.median(halts) < move_s / 4:
        # Bursts at one place are people who board, unless the vehicle drives on in them.
        return _goes_on(chords[~moves]) > _ALONG_ROADS
    onward = _goes_on(chords[moves])
    if move_s <= _DENSE_S or _is_steady(seconds[moves]):
        return onward > _AT_RANDOM
    if onward <= _ALONG_ROADS:
        return False
    is_track = moves.mean() < 0.9 or move_s <= 2 * _DENSE_S or _is_steady(metres[moves])
    return True if is_track else None


def _goes_on(chords: Floats) -> float:
    """The share of steps that turn by less than a right angle from the one before."""
    turns = np.einsum("ij,ij->i", chords[1:], chords[:-1])
    return float(np.mean(turns > 0)) if len(turns) else 1.0


def _is_steady(values: Floats) -> bool:
    """Whether a clock or an odometer sets them: many are within a tenth of the median."""
    median = np.median(values)
    return bool(np.mean(np.abs(values - median) <= median / 10) >= 0.4)


def _sample(log: Parts, read: ReadFixes) -> Fixes:
    """The rows of some vehicles; if those are still many, their earliest."""
    counts = added(log.each(_count_rows, read))
    present = np.flatnonzero(counts)
    stride = max(min(log.rows // _SAMPLE_ROWS, len(present) // 8), 1)
    is_chosen = np.zeros(len(counts) + 1, bool)
    is_chosen[present[::stride]] = True
    log.each(_choose, read, is_chosen)
    chosen, until = int(counts[present[::stride]].sum()), np.inf
    if chosen > 2 * _SAMPLE_ROWS:
        (until,) = ranked(log, "chosen-seconds", chosen, np.array([_SAMPLE_ROWS]))
    sample = joined(log.each(_earliest, read, until))
    log.forget("chosen", "chosen-seconds")
    return sample


def _count_rows(part: Part, read: ReadFixes) -> Int64s:
    return np.bincount(read(part).vehicle + 1)[1:]


def _choose(part: Part, read: ReadFixes, is_chosen: Bools) -> None:
    fixes = read(part)
    part["chosen"] = rows = np.flatnonzero(is_chosen[fixes.vehicle])
    part["chosen-seconds"] = np.nan_to_num(fixes.seconds[rows], False, np.inf, np.inf)


def _earliest(part: Part, read: ReadFixes, until: float) -> Fixes:
    return rows_in(Fixes(*read(part)[:4]), part["chosen"][part["chosen-seconds"] < until])
