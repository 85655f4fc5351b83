"""A log as pick-ups or trips."""

from itertools import pairwise

import numpy as np

from hdbgeo.arrays import Floats, Int32s, Int64s
from hdbgeo.log.parts import Part
from hdbgeo.log.points import gather_points
from hdbgeo.log.spread import Coded, Spread
from hdbgeo.network.visits import ROW_STOPS, RowStops, Visits
from hdbgeo.pipeline import Cluster
from hdbgeo.placing import DEFAULT_SPACING_M, clustering_for, place_stops
from hdbgeo.stops.settings import StopSettings
from hdbgeo.tables.groups import Groups
from hdbgeo.times.moments import Times


def ride_visits(
    log: Spread,
    clock: Times | None,
    vehicles: Coded | None,
    settings: StopSettings,
    cluster: Cluster,
) -> Visits:
    points = gather_points(log)
    parameters = clustering_for(points.cloud, settings)
    placed = place_stops(points.cloud, settings, parameters, cluster)
    when = clock and clock._replace(
        seconds=points.gather(_time, "seconds"), offset=points.gather(_time, "offset")
    )
    used = settings._replace(
        eps=parameters.eps,
        spacing=DEFAULT_SPACING_M if settings.spacing is None else settings.spacing,
        min_confidence=settings.min_confidence or 0.0,
    )
    return Visits(
        points.cloud,
        placed,
        points.gather(_row),
        int(points.counts[0].sum()),
        when,
        when,
        vehicles and Groups(points.gather(_kept, vehicles.name), vehicles.values),
        points.groups,
        used,
    )


def _time(part: Part, end: int, field: str) -> Floats:
    return getattr(part["times"][end], field)


def _row(part: Part, end: int) -> Int64s:
    return np.arange(part.first_row, part.first_row + len(part["ends"][end].lat))


def _kept(part: Part, _: int, name: str) -> Int32s:
    return part[name]


def give_rides_stops(log: Spread, visits: Visits) -> None:
    placed, ends = visits.placed, [(0, visits.starts), (visits.starts, len(visits.rows))]
    for end, (first, last) in enumerate(ends[: log.ends]):
        bounds = first + visits.rows[first:last].searchsorted(log.parts.bounds)
        shares = (slice(*span) for span in pairwise(bounds))
        log.parts.map(_give, ((end, placed.stop_of[own], placed.walk_m[own]) for own in shares))


def _give(part: Part, end: int, stop_of: Int32s, walk_m: Floats) -> None:
    is_usable = ~np.isnan(part["ends"][end].lat)
    stops = RowStops(np.full(len(is_usable), -1, np.int32), np.full(len(is_usable), np.nan))
    stops.stop_of[is_usable], stops.walk_m[is_usable] = stop_of, walk_m
    part[ROW_STOPS[end]] = stops
