"""The tables besides the stops and the rows: flows, counts and stays."""

import numpy as np
import pyarrow as pa

from hdbgeo.arrays import Int32s, Int64s, Shapes
from hdbgeo.network.stops import Network
from hdbgeo.tables.columns import free_name, take_or_null
from hdbgeo.tables.groups import Groups
from hdbgeo.times.moments import Times
from hdbgeo.tracks.records import Stays


def served_trips(network: Network) -> tuple[Int32s, Int32s, Int64s | None]:
    """The two stops of each trip that has both, and its weight."""
    visits = network.visits
    stop_of, starts, weights = visits.placed.stop_of, visits.starts, visits.cloud.weights
    end_of_row = np.full(network.log.rows, -1, np.int32)
    end_of_row[visits.rows[starts:]] = stop_of[starts:]
    origin, destination = stop_of[:starts], end_of_row[visits.rows[:starts]]
    both = (origin >= 0) & (destination >= 0)
    return origin[both], destination[both], None if weights is None else weights[:starts][both]


def flow_table(network: Network, ids: pa.Array) -> pa.Table:
    """A row for each pair of stops that trips join, the busiest first."""
    origin, destination, weights = served_trips(network)
    placed, width = network.visits.placed, max(len(ids), 1)
    pairs, count = _count(origin.astype(np.int64) * width + destination, weights)
    order = np.argsort(-count, kind="stable")
    ends = dict(zip(("origin", "destination"), np.divmod(pairs[order], width), strict=True))
    columns = {f"{name}_stop_id": ids.take(stops) for name, stops in ends.items()}
    columns["count"] = count[order]
    for name, stops in ends.items():
        columns |= {f"{name}_lat": placed.lat[stops], f"{name}_lon": placed.lon[stops]}
    return pa.table(columns)


def flow_lines(flows: pa.Table) -> Shapes:
    """Straight lines, in two parts where they cross the antimeridian."""
    import shapely

    lat, lon = (
        np.column_stack([flows[f"{end}_{axis}"].to_numpy() for end in ("origin", "destination")])
        for axis in ("lat", "lon")
    )
    lines = shapely.linestrings(np.dstack([lon, lat])) if len(lat) else np.empty(0, object)
    for row in np.flatnonzero(np.abs(lon[:, 1] - lon[:, 0]) > 180):
        (x0, x1), (y0, y1), edge = lon[row], lat[row], np.copysign(180, lon[row, 0])
        y = y0 + (y1 - y0) * (edge - x0) / (x1 + 2 * edge - x0 or 1)
        lines[row] = shapely.MultiLineString([[(x0, y0), (edge, y)], [(-edge, y), (x1, y1)]])
    return lines


def count_table(network: Network, ids: pa.Array) -> pa.Table:
    """A row for each stop, day and hour that has a visit."""
    visits = network.visits
    stop_of, weights = visits.placed.stop_of, visits.cloud.weights
    hours = np.floor(visits.start.local() / 3600) if visits.start else np.full(len(stop_of), np.nan)
    counts = (stop_of >= 0) & ~np.isnan(hours)
    hour = hours[counts].astype(np.int64)
    first = hour.min(initial=0)
    width = hour.max(initial=0) - first + 1
    codes = stop_of[counts] * width + hour - first
    pairs, count = _count(codes, None if weights is None else weights[counts])
    days, hour = np.divmod(pairs % width + first, 24)
    hour = pa.array(hour, mask=np.full(len(hour), not (visits.start and visits.start.has_hours())))
    date = pa.array(days.astype(np.int32), pa.date32())
    return pa.table(
        {"stop_id": ids.take(pairs // width), "date": date, "hour": hour, "count": count}
    )


def _count(codes: Int64s, weights: Int64s | None) -> tuple[Int64s, Int64s]:
    if weights is None:
        return np.unique(codes, return_counts=True)
    distinct, index = np.unique(codes, return_inverse=True)
    return distinct, np.bincount(index, weights, len(distinct)).astype(np.int64)


def stay_table(stays: Stays, start: Times, end: Times, vehicles: Groups | None) -> pa.Table:
    """By vehicle, and then by time. The vehicle's column has its name and type from the log."""
    heading = np.where(stays.heading >= 359.5, 0, stays.heading.round())
    columns = {
        "start": start.column(),
        "end": end.column(),
        "duration_s": (end.seconds - start.seconds).round(3),
        "lat": stays.lat.round(7),
        "lon": stays.lon.round(7),
        "heading": pa.array(heading, mask=np.isnan(heading)),
    }
    table = pa.table(columns)
    if vehicles is None:
        return table
    field, values = vehicles.values
    name = free_name(field.name, {*columns, "stop_id"}.__contains__)
    return table.add_column(0, field.with_name(name), values.take(vehicles.of_row))


def stays_with_stops(network: Network, ids: pa.Array) -> pa.Table:
    visits = network.visits
    assert network.halts and visits.start and visits.end
    table = stay_table(network.halts.stays, visits.start, visits.end, visits.vehicles)
    return table.append_column("stop_id", take_or_null(ids, visits.placed.stop_of))
