"""A log as the tracks of vehicles."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Int32s
from hdbgeo.core.cloud import on_sphere
from hdbgeo.core.levels import STEP_M
from hdbgeo.errors import InputError
from hdbgeo.log.assembly import Log
from hdbgeo.log.roles import find_speed, track_ids
from hdbgeo.network.visits import RowStops, Visits
from hdbgeo.stops.placement import walks_m
from hdbgeo.stops.settings import StopSettings
from hdbgeo.tables.columns import Column
from hdbgeo.tables.groups import Groups, group_rows
from hdbgeo.tables.native import column_from
from hdbgeo.tables.numbers import read_numbers
from hdbgeo.tables.text import text_of
from hdbgeo.times.moments import Times
from hdbgeo.tracks import placing
from hdbgeo.tracks.records import Fixes, Stays
from hdbgeo.tracks.telling import looks_like_tracks

_HEAD_ROWS = 20_000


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
) -> Tracks | None:
    """None if the log holds pick-ups, unless the user has stated that it holds tracks."""
    if not times and is_stated and log.table.num_rows:
        raise InputError("tracks need a time, and no column is named like one. Pass --time")
    if len(log.ends) > 1 or not (times or is_stated):
        return None
    when = times[0] if times else Times(np.empty(0), np.empty(0))
    (lat, lon, _), rows = log.ends[0], log.table.num_rows
    column = find_speed(log.table, columns, speed) if rows else None
    speeds = read_numbers(column)[0] if column else None

    def fixes_by(split: Groups | None) -> Fixes:
        codes = split.of_row if split else np.zeros(rows, np.int32)
        return Fixes(lat, lon, when.seconds, codes, speeds)

    verdicts = []
    for split in [vehicles] if vehicles else _splits(log, columns):
        is_settled = is_stated and vehicles is not None
        verdicts.append((is_settled or looks_like_tracks(fixes_by(split)), split))
        if verdicts[-1][0]:
            break
    verdict, vehicles = max(verdicts, key=lambda pair: (pair[0] is True, pair[0] is None))
    if not is_stated and verdict is None:
        raise InputError(
            "its rows may be pick-ups, or the fixes of moving vehicles. "
            "Pass --kind points or --kind tracks"
        )
    if not (is_stated or verdict):
        return None
    groups = group_rows(log.group) if log.group else None
    fixes = fixes_by(vehicles)._replace(group=groups.of_row if groups else None)
    remarks = [f"vehicles from {vehicles.values.name!r}" if vehicles else "one vehicle"]
    return Tracks(
        fixes, when, vehicles, groups, remarks + [f"speeds from {c.name!r}" for c in [column] if c]
    )


def _splits(log: Log, columns: list[Column]) -> Iterator[Groups | None]:
    """The ways in which rows without a vehicle may still form tracks, the finest first."""
    rows = log.table.num_rows
    for column in track_ids(log.table, columns) if rows else []:
        head = text_of(column._replace(values=column.values[:_HEAD_ROWS]))
        if len(head.unique()) < len(head):  # or else it numbers the rows
            yield group_rows(column)
    tallies = log.provenance.tallies
    if len(tallies) > 1:
        files = group_rows(column_from("file", [tally.name for tally in tallies]))
        yield files._replace(of_row=np.repeat(files.of_row, [tally.rows for tally in tallies]))
    yield None


def stay_visits(tracks: Tracks, stays: Stays, settings: StopSettings) -> Visits:
    fixes = tracks.fixes
    placed = placing.place_stops(fixes, stays, settings)
    stop_of: Int32s = np.append(placed.stop_of, np.int32(-1))[stays.of_row]
    walk_m = walks_m(fixes.lat, fixes.lon, stop_of, placed.lat, placed.lon)
    is_far = walk_m > settings.max_walk - STEP_M
    stop_of[is_far], walk_m[is_far] = -1, np.nan
    least = settings.min_confidence
    used = settings._replace(
        spacing=placing.DEFAULT_SPACING_M if settings.spacing is None else settings.spacing,
        min_confidence=placing.DEFAULT_MIN_CONFIDENCE if least is None else least,
    )
    return Visits(
        on_sphere(stays.lat, stays.lon),
        placed,
        stays.first_row,
        tracks.times.at(stays.first_row),
        tracks.times.at(stays.last_row),
        [RowStops(stop_of, walk_m)],
        tracks.groups.values if tracks.groups else None,
        used,
    )
