"""Where each run of still fixes lies, and when it truly starts and ends."""

from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Floats, Int64s
from hdbgeo.core.quantile import weighted_quantile
from hdbgeo.native.kernel import inline, kernel
from hdbgeo.native.lanes import QUAD, greater, lane, lesser, load_quad, scratch, store_quad
from hdbgeo.tracks.cleaning import Tracks
from hdbgeo.tracks.geometry import Vector, metres2, point_at
from hdbgeo.tracks.standing import STILL_M_S
from hdbgeo.tracks.steps import GAP_S

SETTLED_M, SETTLED_SCATTERS = 3.0, 3.0  # a fix within either of these of the centre has arrived
_MOST_SORTED = 48  # fixes; for more, selecting is quicker than sorting


class Runs(NamedTuple):
    first: Int64s  # fixes
    last: Int64s
    centre: Floats  # vectors


@kernel
def settle(tracks: Tracks, runs: Runs, room: Floats, ones: Floats) -> None:
    """Finds the centres, and cuts off the fixes at which a vehicle still rolls in or out."""
    sorted_points = scratch(_MOST_SORTED * QUAD, np.float64)
    for run in range(len(runs.first)):
        first, last = runs.first[run], runs.last[run]
        count = last - first + 1
        if count <= _MOST_SORTED:
            _sorted_median(tracks.points, first, count, sorted_points, runs.centre[run])
        else:
            for axis in range(3):
                for index in range(count):
                    room[index] = tracks.points[first + index, axis]
                runs.centre[run, axis] = _median(room, ones, count)
        centre, settled2 = point_at(runs.centre, run), SETTLED_M * SETTLED_M
        ends2 = (
            metres2(point_at(tracks.points, first), centre),
            metres2(point_at(tracks.points, last), centre),
        )
        if max(ends2[0], ends2[1]) <= settled2:  # whatever the scatter is
            continue
        for index in range(count):
            room[index] = metres2(point_at(tracks.points, first + index), centre)
        settled2 = max(settled2, SETTLED_SCATTERS * SETTLED_SCATTERS * _median(room, ones, count))
        # Half of the fixes are settled, so the two ends cannot pass each other.
        while _rolls(tracks, first, first + 1, centre, settled2):
            first += 1
        while _rolls(tracks, last, last - 1, centre, settled2):
            last -= 1
        runs.first[run], runs.last[run] = first, last


@inline
def _sorted_median(points: Floats, first: int, count: int, room: Floats, centre: Floats) -> None:
    """Sorts all three axes at once, by insertion and without a branch on their values."""
    for index in range(count):
        carried = load_quad(points, first + index)
        for rank in range(index):
            held = load_quad(room, rank)
            store_quad(room, rank, lesser(held, carried))
            carried = greater(carried, held)
        store_quad(room, index, carried)
    middle = (load_quad(room, (count - 1) // 2) + load_quad(room, count // 2)) / 2
    centre[0], centre[1], centre[2] = lane(middle, 0), lane(middle, 1), lane(middle, 2)


@inline
def _median(values: Floats, ones: Floats, count: int) -> float:
    if count <= 2:
        return (values[0] + values[count - 1]) / 2
    upper = weighted_quantile(values, ones, 0, count, count // 2 + 1.0)
    lower = values[upper] if count % 2 else values[0]
    for index in range(upper):
        lower = max(lower, values[index])
    return (lower + values[upper]) / 2


@inline
def _rolls(tracks: Tracks, fix: int, inner: int, centre: Vector, settled2: float) -> bool:
    """The fix before a gap is kept, or a whole night might go with it."""
    if metres2(point_at(tracks.points, fix), centre) <= settled2 or tracks.speed[fix] <= STILL_M_S:
        return False
    return abs(tracks.seconds[fix] - tracks.seconds[inner]) <= GAP_S
