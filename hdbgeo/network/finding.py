"""From a log and the settings to its network of stops. The command and Python both come here."""

from typing import NamedTuple

from hdbgeo.errors import ParameterError, Warn
from hdbgeo.log.assembly import Log
from hdbgeo.log.roles import find_vehicle, leaves
from hdbgeo.log.timing import read_log_times
from hdbgeo.native.progress import announce
from hdbgeo.network.stops import Network
from hdbgeo.network.tracking import Tracks, as_tracks, stay_visits
from hdbgeo.network.visits import ride_visits
from hdbgeo.reading import ColumnOptions
from hdbgeo.stops.settings import StopSettings
from hdbgeo.tables.groups import Groups, group_rows
from hdbgeo.times.moments import Times
from hdbgeo.tracks.stays import find_stays


class Meaning(NamedTuple):
    """What a log's columns say besides its positions."""

    times: list[Times]  # for each end, if there are any
    vehicles: Groups | None
    tracks: Tracks | None  # if it is that kind of log
    remarks: list[str]


def interpret(log: Log, kind: str | None, options: ColumnOptions, warn: Warn) -> Meaning:
    announce("times")
    columns = leaves(log.table)
    times, remarks = read_log_times(log, columns, options, warn)
    column = find_vehicle(log.table, columns, options.vehicle) if log.table.num_rows else None
    vehicles = group_rows(column) if column else None
    # A column with one value, such as a company's user id, may leave many vehicles together.
    named = vehicles if options.vehicle or (vehicles and vehicles.of_row.any()) else None
    if kind in ("any", "tracks") and (
        tracks := as_tracks(log, columns, times, named, options.speed, kind == "tracks", warn)
    ):
        if log.weight is not None:
            raise ParameterError("a fix of a track has no weight, so leave out --weight")
        return Meaning(times, tracks.vehicles or vehicles, tracks, remarks + tracks.remarks)
    return Meaning(
        times, vehicles, None, remarks + [f"vehicles from {c.name!r}" for c in [column] if c]
    )


def find_network(log: Log, meaning: Meaning, settings: StopSettings, warn: Warn) -> Network:
    if tracks := meaning.tracks:
        announce("stays")
        stays = find_stays(tracks.fixes, settings, warn)
        visits, remarks = stay_visits(tracks, stays, settings), [*meaning.remarks, *stays.remarks]
        return Network(log, "tracks", visits, meaning.vehicles, stays, remarks, tracks.times)
    visits = ride_visits(log, meaning.times, settings)
    kind = "trips" if len(log.ends) == 2 else "points"
    times = meaning.times[0] if meaning.times else None
    return Network(log, kind, visits, meaning.vehicles, None, meaning.remarks, times)
