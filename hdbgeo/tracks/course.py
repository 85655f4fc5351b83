"""How a vehicle's path runs through each of its stays."""

import math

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
_TURNED_BACK = math.cos(math.radians(TURNED_BACK_DEGREES))


def course_of(
    tracks: Tracks, bounds: Int64s, runs: Runs, radius_m: float
) -> tuple[Floats, Floats, Floats]:
    """The heading, `aside_m` and `turn` of each run, as in `Stays`."""
    found = north, east, aside_m, cosine = np.full((4, len(runs.first)), np.nan)
    _follow(tracks, bounds, runs, radius_m, found)
    return degrees_of(north, east), aside_m, np.degrees(np.arccos(cosine.clip(-1, 1)))


@kernel
def _follow(tracks: Tracks, bounds: Int64s, runs: Runs, radius_m: float, found: Floats) -> None:
    """Fills in what is known: the way north and east, `aside_m`, and the cosine of the turn."""
    vehicle, seconds = 0, tracks.seconds
    for run in range(len(runs.first)):
        first, last, centre = runs.first[run], runs.last[run], point_at(runs.centre, run)
        while bounds[vehicle + 1] <= first:
            vehicle += 1
        before = _first_outside(tracks, centre, radius_m, first, bounds[vehicle] - 1, -1)
        after = _first_outside(tracks, centre, radius_m, last, bounds[vehicle + 1], 1)
        if before < 0 and after < 0:
            continue
        # Where only one side is known, the vehicle is taken to go straight on.
        back = on_ground(centre, point_at(tracks.points, before if before >= 0 else after))
        on = on_ground(centre, point_at(tracks.points, after if after >= 0 else before))
        came = (-back[0], -back[1]) if before >= 0 else on
        left = on if after >= 0 else came
        came_m, left_m = _length(came[0], came[1]), _length(left[0], left[1])
        cosine = (came[0] * left[0] + came[1] * left[1]) / (came_m * left_m)
        if not cosine >= _TURNED_BACK:
            continue
        found[0, run] = left[0] * came_m + came[0] * left_m
        found[1, run] = left[1] * came_m + came[1] * left_m
        if before < 0 or after < 0:
            continue
        if max(seconds[first] - seconds[before], seconds[after] - seconds[last]) <= NEAR_S:
            path_m = _length(came[0] + left[0], came[1] + left[1])
            found[2, run], found[3, run] = (left[0] * came[1] - left[1] * came[0]) / path_m, cosine


@inline
def _length(north: float, east: float) -> float:
    return math.sqrt(north * north + east * east)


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
