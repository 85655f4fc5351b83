"""Finds the runs of fixes in which a vehicle stands."""

from typing import NamedTuple

from hdbgeo.arrays import Bools, Int64s
from hdbgeo.native.kernel import inline, kernel
from hdbgeo.tracks.cleaning import Tracks
from hdbgeo.tracks.geometry import apart2, metres2, point_at

STILL_M_S = 0.3
CRAWL_M_S = 1.5  # by positions alone, anything slower cannot be told from standing
AWAY_M = 70.0  # so far beyond the radius, a vehicle has left and not drifted
PATIENCE, MOST_PATIENCE_S = 0.1, 300.0  # for drift, as a share of the stay so far
LONGEST_SILENCE_S = 86_400.0


class Radius(NamedTuple):
    """GPS positions wander, so a long stay is given more room than a short one."""

    least_m: float
    most_m: float


@inline
def _radius_m(radius: Radius, seconds: float) -> float:
    return min(max(CRAWL_M_S * seconds, radius.least_m), radius.most_m)


@kernel
def mark_still(tracks: Tracks, bounds: Int64s, radius: Radius, still: Bools) -> None:
    """A fix is still by its speed, or together with the first one that is long enough after it."""
    seconds, window_s = tracks.seconds, radius.least_m / CRAWL_M_S
    for vehicle in range(len(bounds) - 1):
        later, end = bounds[vehicle], bounds[vehicle + 1]
        for fix in range(bounds[vehicle], end):
            while later < end and seconds[later] - seconds[fix] < window_s:
                later += 1
            if later < end and seconds[later] - seconds[fix] <= LONGEST_SILENCE_S:
                reach = _radius_m(radius, seconds[later] - seconds[fix])
                if apart2(tracks.points, fix, later) <= reach * reach:
                    still[fix] = still[later] = True
            speed = tracks.speed[fix]
            still[fix] = speed <= STILL_M_S or (still[fix] and not speed > CRAWL_M_S)


@kernel
def find_runs(
    tracks: Tracks, bounds: Int64s, radius: Radius, still: Bools, first: Int64s, last: Int64s
) -> int:
    """Fills in the first and the last fix of each run, and returns their number."""
    count = 0
    for vehicle in range(len(bounds) - 1):
        fix, end = bounds[vehicle], bounds[vehicle + 1]
        while fix < end:
            if still[fix]:
                final = _last_of_run(tracks, radius, still, fix, end)
                if final > fix or tracks.speed[fix] <= STILL_M_S:
                    first[count], last[count] = fix, final
                    count += 1
                fix = final
            fix += 1
    return count


@inline
def _last_of_run(tracks: Tracks, radius: Radius, still: Bools, first: int, end: int) -> int:
    seconds, centre, members = tracks.seconds, point_at(tracks.points, first), 1
    last = inside = first
    away = 0
    for fix in range(first + 1, end):
        is_silent = seconds[fix] - seconds[fix - 1] > LONGEST_SILENCE_S
        if is_silent or tracks.group[fix] != tracks.group[first]:
            break
        point = point_at(tracks.points, fix)
        distance2, reach = metres2(point, centre), _radius_m(radius, seconds[fix] - seconds[first])
        if distance2 <= reach * reach:
            inside, away = fix, 0
            if still[fix]:
                last, members = fix, members + 1
                centre = (
                    centre[0] + (point[0] - centre[0]) / members,
                    centre[1] + (point[1] - centre[1]) / members,
                    centre[2] + (point[2] - centre[2]) / members,
                )
            continue
        away += distance2 > (reach + AWAY_M) * (reach + AWAY_M)
        patience_s = min(PATIENCE * (seconds[last] - seconds[first]), MOST_PATIENCE_S)
        if away > 1 or (fix > inside + 1 and seconds[fix] - seconds[inside + 1] > patience_s):
            break
    return last
