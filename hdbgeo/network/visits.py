"""What the stops of a log are made of: its pick-ups, both ends of its trips, or its stays."""

from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Floats, Int32s, Int64s
from hdbgeo.core.cloud import Cloud
from hdbgeo.log.assembly import Log
from hdbgeo.observations import observe
from hdbgeo.placing import DEFAULT_SPACING_M, clustering_for, place_stops
from hdbgeo.stops.placement import Placement
from hdbgeo.stops.settings import StopSettings
from hdbgeo.tables.columns import Column
from hdbgeo.times.moments import Times


class RowStops(NamedTuple):
    """For one end of each row."""

    stop_of: Int32s  # -1 for none
    walk_m: Floats


class Visits(NamedTuple):
    """A visit is a point that was clustered. `placed` has the stops, and each visit's."""

    cloud: Cloud
    placed: Placement
    rows: Int64s  # each visit's row, or its first
    start: Times | None
    end: Times | None
    ends: list[RowStops]
    groups: Column | None  # the value of each group
    settings: StopSettings  # with the defaults that were taken


def ride_visits(log: Log, times: list[Times], settings: StopSettings) -> Visits:
    observations = observe(log.ends, log.weight, log.group)
    cloud, rows = observations.cloud, observations.rows()
    parameters = clustering_for(cloud, settings)
    placed = place_stops(cloud, settings, parameters)
    ends = ride_stops(log, rows, placed)
    when = None
    if times:
        seconds = observations.per_observation([end.seconds for end in times])
        offset = observations.per_observation([end.offset for end in times])
        when = times[0]._replace(seconds=seconds, offset=offset)
    used = settings._replace(
        eps=parameters.eps,
        spacing=DEFAULT_SPACING_M if settings.spacing is None else settings.spacing,
        min_confidence=settings.min_confidence or 0.0,
    )
    return Visits(cloud, placed, rows, when, when, ends, observations.groups, used)


def ride_stops(log: Log, rows: Int64s, placed: Placement) -> list[RowStops]:
    """`rows` has each visit's row. All starts come first."""
    ends, first = [], 0
    for positions in log.ends:
        count = len(positions.lat)
        end = RowStops(np.full(count, -1, np.int32), np.full(count, np.nan))
        part = slice(first, first + int(np.count_nonzero(~np.isnan(positions.lat))))
        first = part.stop
        end.stop_of[rows[part]], end.walk_m[rows[part]] = placed.stop_of[part], placed.walk_m[part]
        ends.append(end)
    return ends
