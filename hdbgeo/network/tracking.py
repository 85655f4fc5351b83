"""A log as the tracks of vehicles."""

from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Floats, Int32s
from hdbgeo.core.cloud import on_sphere
from hdbgeo.core.levels import STEP_M
from hdbgeo.errors import InputError, Warn
from hdbgeo.log.assembly import Log
from hdbgeo.log.roles import find_speed, track_id
from hdbgeo.network.vehicles import Split, guess_vehicles, split_by
from hdbgeo.network.visits import RowStops, Visits
from hdbgeo.positions.sides import side_of
from hdbgeo.stops.placement import Placement, walks_m
from hdbgeo.stops.settings import StopSettings
from hdbgeo.tables.columns import Column
from hdbgeo.tables.groups import Groups, group_rows
from hdbgeo.tables.numbers import read_numbers
from hdbgeo.times.moments import Times
from hdbgeo.tracks import placing
from hdbgeo.tracks.records import Fixes, Stays
from hdbgeo.tracks.telling import looks_like_tracks

_MIXED = (
    "its fixes often leap farther than anything drives, as those of several vehicles would. "
    "Name the column that tells vehicles apart with --vehicle"
)


class Tracks(NamedTuple):
    fixes: Fixes
    times: Times
    vehicles: Groups | None  # None for one vehicle without a name
    groups: Groups | None
    remarks: list[str]


def as_tracks(
    log: Log,
    columns: list[Column],
    times: list[Times],
    vehicles: Groups | None,
    speed: str | None,
    is_stated: bool,
    warn: Warn,
) -> Tracks | None:
    """None if the log holds pick-ups or trips, unless the user has stated that it holds tracks."""
    (lat, lon, _), rows = log.ends[0], log.table.num_rows
    if not times and is_stated and rows:
        raise InputError("tracks need a time, and none was found. Name its column with --time")
    has_ends = len(log.ends) > 1
    if (has_ends and side_of(log.subject) is not None) or not (times or is_stated):
        return None
    when = times[0] if times else Times(np.empty(0), np.empty(0))
    fixes = Fixes(lat, lon, when.seconds, np.zeros(rows, np.int32))
    split = _split(log, columns, fixes, vehicles, is_stated)
    if not is_stated and (split.are_tracks is None or (split.are_tracks and has_ends)):
        rides, kind = ("trips", "trips") if has_ends else ("pick-ups", "points")
        raise InputError(
            f"its rows may be {rides}, or the fixes of moving vehicles. "
            f"Pass --kind {kind} or --kind tracks"
        )
    if not (is_stated or split.are_tracks):
        return None
    if split.is_mixed and not is_stated:
        raise InputError(f"{_MIXED}. If it is one vehicle, pass --kind tracks")
    if split.is_mixed:
        warn(_MIXED)

    vehicles, groups = split.vehicles, group_rows(log.group) if log.group else None
    column = find_speed(log.table, columns, speed) if rows else None
    fixes = split_by(vehicles, fixes)._replace(
        speed=read_numbers(column)[0] if column else None, group=groups.of_row if groups else None
    )
    remarks = [f"vehicles from {vehicles.values.name!r}" if vehicles else "one vehicle"]
    remarks += [f"speeds from {column.name!r}"] if column else []
    return Tracks(fixes, when, vehicles, groups, remarks)


def _split(
    log: Log, columns: list[Column], fixes: Fixes, vehicles: Groups | None, is_stated: bool
) -> Split:
    if not len(fixes.lat):
        return Split(None, is_stated)
    if vehicles is None:
        return guess_vehicles(log, columns, fixes)
    named = Split(vehicles, is_stated or looks_like_tracks(split_by(vehicles, fixes)))
    if named.are_tracks is False and track_id(log.table, columns):  # the name may have misled
        guessed = guess_vehicles(log, columns, fixes)
        return guessed if guessed.are_tracks and not guessed.is_mixed else named
    return named


def stay_visits(tracks: Tracks, stays: Stays, settings: StopSettings) -> Visits:
    fixes = tracks.fixes
    placed = placing.place_stops(fixes, stays, settings)
    groups = None if fixes.group is None else fixes.group[stays.first_row]
    least = settings.min_confidence
    used = settings._replace(
        spacing=placing.DEFAULT_SPACING_M if settings.spacing is None else settings.spacing,
        min_confidence=placing.DEFAULT_MIN_CONFIDENCE if least is None else least,
    )
    return Visits(
        on_sphere(stays.lat, stays.lon, groups=groups),
        placed,
        stays.first_row,
        tracks.times.at(stays.first_row),
        tracks.times.at(stays.last_row),
        [fix_stops(fixes.lat, fixes.lon, stays, placed, settings)],
        tracks.groups.values if tracks.groups else None,
        used,
    )


def fix_stops(
    lat: Floats, lon: Floats, stays: Stays, placed: Placement, settings: StopSettings
) -> RowStops:
    stop_of: Int32s = np.append(placed.stop_of, np.int32(-1))[stays.of_row]
    walk_m = walks_m(lat, lon, stop_of, placed.lat, placed.lon)
    is_far = walk_m > settings.max_walk - STEP_M
    stop_of[is_far], walk_m[is_far] = -1, np.nan
    return RowStops(stop_of, walk_m)
