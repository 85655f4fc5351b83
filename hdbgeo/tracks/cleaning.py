"""Drops the fixes that show a vehicle where it was not: jumps, and stale positions."""

import math
from typing import NamedTuple

from hdbgeo.arrays import Floats, Int32s, Int64s
from hdbgeo.native.kernel import inline, kernel
from hdbgeo.tracks.geometry import apart2

LEAP_M, LEAP_M_S = 50.0, 50.0  # a step that is both longer and faster than this is a leap
MOST_JUMP_FIXES = 5
CATCHING_UP_M_S = 5.0  # a leap from a frozen position hides driving at this speed or more


class Tracks(NamedTuple):
    """An entry for each fix of a batch."""

    points: Floats  # unit vectors
    seconds: Floats
    speed: Floats  # in m/s, or NaN
    group: Int32s
    place: Int64s  # in the batch


@kernel
def clean(tracks: Tracks, bounds: Int64s) -> None:
    """Moves the fixes that are kept to the front, and the bounds with them."""
    fix = kept = 0
    for vehicle in range(len(bounds) - 1):
        first, end = kept, bounds[vehicle + 1]
        while fix < end:
            if kept > first and _is_leap(tracks, kept - 1, fix):
                back = _end_of_jump(tracks, kept - 1, fix, end)
                if back == fix:
                    kept = _end_of_fresh(tracks, first, kept, fix)
                fix = back
            if kept != fix:
                _move(tracks, fix, kept)
            fix, kept = fix + 1, kept + 1
        bounds[vehicle + 1] = kept


@inline
def _is_leap(tracks: Tracks, before: int, fix: int) -> bool:
    most = max(LEAP_M, LEAP_M_S * (tracks.seconds[fix] - tracks.seconds[before]))
    return apart2(tracks.points, before, fix) > most * most


@inline
def _end_of_jump(tracks: Tracks, before: int, fix: int, end: int) -> int:
    """The fix that comes more than halfway back from this leap; if none does soon, `fix`."""
    for later in range(fix + 1, min(fix + 1 + MOST_JUMP_FIXES, end)):
        if 4 * apart2(tracks.points, before, later) < apart2(tracks.points, before, fix):
            return later
    return fix


@inline
def _end_of_fresh(tracks: Tracks, first: int, kept: int, fix: int) -> int:
    """Before a leap, a repeated position was stale for as long as the drive may have taken."""
    drive_s = math.sqrt(apart2(tracks.points, kept - 1, fix)) / CATCHING_UP_M_S
    while (
        kept - 1 > first
        and tracks.seconds[kept - 1] > tracks.seconds[fix] - drive_s
        and apart2(tracks.points, kept - 2, kept - 1) == 0
    ):
        kept -= 1
    return kept


@inline
def _move(tracks: Tracks, fix: int, to: int) -> None:
    for axis in range(3):
        tracks.points[to, axis] = tracks.points[fix, axis]
    tracks.seconds[to], tracks.speed[to] = tracks.seconds[fix], tracks.speed[fix]
    tracks.group[to], tracks.place[to] = tracks.group[fix], tracks.place[fix]
