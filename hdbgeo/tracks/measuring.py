"""Where each run of still fixes lies, when it truly starts and ends, and which way it faces."""

import math
from typing import NamedTuple

from hdbgeo.arrays import Floats, Int64s
from hdbgeo.core.quantile import weighted_quantile
from hdbgeo.native.kernel import inline, kernel
from hdbgeo.tracks.cleaning import Tracks
from hdbgeo.tracks.geometry import Vector, metres2, point_at
from hdbgeo.tracks.standing import STILL_M_S
from hdbgeo.tracks.steps import GAP_S

SETTLED_M, SETTLED_SCATTERS = 3.0, 3.0  # a fix within either of these of the centre has arrived
MOST_FIXES_TO_LEAVE = 600
TURNED_BACK = 0.5  # the length of the sum of two unit vectors that differ by about 150°


class Runs(NamedTuple):
    first: Int64s  # fixes
    last: Int64s
    centre: Floats  # vectors
    way: Floats  # vectors; NaN if it is not known


@kernel
def settle(tracks: Tracks, runs: Runs, room: Floats, ones: Floats) -> None:
    """Finds the centres, and cuts off the fixes at which a vehicle still rolls in or out."""
    for run in range(len(runs.first)):
        first, last = runs.first[run], runs.last[run]
        count = last - first + 1
        for axis in range(3):
            for index in range(count):
                room[index] = tracks.points[first + index, axis]
            runs.centre[run, axis] = _median(room, ones, count)
        centre = point_at(runs.centre, run)
        for index in range(count):
            room[index] = metres2(point_at(tracks.points, first + index), centre)
        scatter2 = _median(room, ones, count)
        settled2 = max(SETTLED_M * SETTLED_M, SETTLED_SCATTERS * SETTLED_SCATTERS * scatter2)
        while _rolls(tracks, first, first + 1, centre, settled2):
            first += 1
        while _rolls(tracks, last, last - 1, centre, settled2):
            last -= 1
        runs.first[run], runs.last[run] = first, last


@inline
def _median(values: Floats, ones: Floats, count: int) -> float:
    if count <= 2:
        return (values[0] + values[count - 1]) / 2
    upper = weighted_quantile(values, ones, count, count // 2 + 1.0)
    lower = values[upper] if count % 2 else values[0]
    for index in range(upper):
        lower = max(lower, values[index])
    return (lower + values[upper]) / 2


@inline
def _rolls(tracks: Tracks, fix: int, inner: int, centre: Vector, settled2: float) -> bool:
    """At least half of the fixes are settled, so `inner` is never beyond the run."""
    is_off = metres2(point_at(tracks.points, fix), centre) > settled2
    return (
        is_off
        and not tracks.speed[fix] <= STILL_M_S
        and abs(tracks.seconds[fix] - tracks.seconds[inner]) <= GAP_S
    )


@kernel
def face(tracks: Tracks, bounds: Int64s, radius_m: float, runs: Runs) -> None:
    """A run's way is halfway between that in which the vehicle came and that in which it left."""
    vehicle = 0
    for run in range(len(runs.first)):
        first, last, centre = runs.first[run], runs.last[run], point_at(runs.centre, run)
        while bounds[vehicle + 1] <= first:
            vehicle += 1
        back = _way_out(tracks, centre, radius_m, first, bounds[vehicle] - 1, -1)
        on = _way_out(tracks, centre, radius_m, last, bounds[vehicle + 1], 1)
        x, y, z = on[0] - back[0], on[1] - back[1], on[2] - back[2]
        if x * x + y * y + z * z < TURNED_BACK * TURNED_BACK:
            x = y = z = math.nan
        runs.way[run, 0], runs.way[run, 1], runs.way[run, 2] = x, y, z


@inline
def _way_out(
    tracks: Tracks, centre: Vector, radius_m: float, start: int, end: int, step: int
) -> Vector:
    """The unit vector to the nearest fix in time that is outside the radius; or zeros."""
    for count in range(1, min(abs(end - start), MOST_FIXES_TO_LEAVE + 1)):
        fix = start + count * step
        if abs(tracks.seconds[fix] - tracks.seconds[start]) > GAP_S:
            break
        point = point_at(tracks.points, fix)
        if metres2(point, centre) > radius_m * radius_m:
            x, y, z = point[0] - centre[0], point[1] - centre[1], point[2] - centre[2]
            length = math.sqrt(x * x + y * y + z * z)
            return x / length, y / length, z / length
    return 0.0, 0.0, 0.0
