"""How a vehicle's path runs through each of its stays."""

import numpy as np

from hdbgeo.arrays import Floats, Int64s
from hdbgeo.native.kernel import inline, kernel
from hdbgeo.tracks.cleaning import Tracks
from hdbgeo.tracks.geometry import Vector, degrees_of, metres2, on_ground, point_at
from hdbgeo.tracks.settling import Runs
from hdbgeo.tracks.steps import GAP_S

MOST_FIXES_TO_LEAVE = 600
TURNED_BACK_DEGREES = 150.0
NEAR_S = 120.0  # fixes farther from a stay in time say nothing of the street that it is in


def course_of(
    tracks: Tracks, bounds: Int64s, runs: Runs, radius_m: float, lat: Floats, lon: Floats
) -> tuple[Floats, Floats, Floats]:
    """The heading, `aside_m` and `turn` of each run, as in `Stays`."""
    outside = before, after = np.empty((2, len(lat)), np.int64)
    _find_outside(tracks, bounds, runs, radius_m, outside)
    chords = tracks.points[outside, :3] - runs.centre
    back, on = np.where(outside < 0, np.nan, on_ground(chords, lat, lon))
    # Where only one side is known, the vehicle is taken to go straight on.
    came, left = np.where(before < 0, on, -back), np.where(after < 0, -back, on)
    bend = left * came.conj()
    turn = np.abs(np.angle(bend, deg=True))
    has_way = turn <= TURNED_BACK_DEGREES
    heading = np.where(has_way, degrees_of(left * np.abs(came) + came * np.abs(left)), np.nan)

    seconds = tracks.seconds
    wait_s = np.maximum(seconds[runs.first] - seconds[before], seconds[after] - seconds[runs.last])
    is_near = has_way & (outside >= 0).all(axis=0) & (wait_s <= NEAR_S)
    path_m = np.where(is_near, np.abs(left + came), np.nan)
    return heading, -bend.imag / path_m, np.where(is_near, turn, np.nan)


@kernel
def _find_outside(
    tracks: Tracks, bounds: Int64s, runs: Runs, radius_m: float, outside: Int64s
) -> None:
    vehicle = 0
    for run in range(len(runs.first)):
        first, last, centre = runs.first[run], runs.last[run], point_at(runs.centre, run)
        while bounds[vehicle + 1] <= first:
            vehicle += 1
        outside[0, run] = _first_outside(tracks, centre, radius_m, first, bounds[vehicle] - 1, -1)
        outside[1, run] = _first_outside(tracks, centre, radius_m, last, bounds[vehicle + 1], 1)


@inline
def _first_outside(
    tracks: Tracks, centre: Vector, radius_m: float, start: int, end: int, step: int
) -> int:
    """The nearest fix in time, in the direction of `step`, that is outside the radius; or -1."""
    for count in range(1, min(abs(end - start), MOST_FIXES_TO_LEAVE + 1)):
        fix = start + count * step
        if abs(tracks.seconds[fix] - tracks.seconds[start]) > GAP_S:
            break
        if metres2(point_at(tracks.points, fix), centre) > radius_m * radius_m:
            return fix
    return -1
