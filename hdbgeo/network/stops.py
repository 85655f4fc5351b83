"""A log's stops, and the tables about them."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdbgeo.arrays import Floats, Int32s, Shapes
from hdbgeo.core.cloud import on_sphere
from hdbgeo.errors import Warn, ignore
from hdbgeo.log.assembly import Log
from hdbgeo.log.roles import for_each_end
from hdbgeo.network import figures
from hdbgeo.network.visits import Visits
from hdbgeo.reading import ColumnOptions
from hdbgeo.stops.table import Centroids, Findings
from hdbgeo.tables.columns import Column, take_or_null
from hdbgeo.tables.groups import Groups, group_names
from hdbgeo.tables.lookup import find_column
from hdbgeo.tables.stacking import stack_columns
from hdbgeo.times.moments import Times
from hdbgeo.tracks.records import Stays

_END_PREFIXES = {1: [""], 2: ["origin_", "destination_"]}
_METRE_DECIMALS = 2


class Network(NamedTuple):
    log: Log
    kind: str
    visits: Visits
    vehicles: Groups | None
    stays: Stays | None
    remarks: list[str]
    times: Times | None = None  # of each row, or of its start


def describe_stops(
    network: Network, options: ColumnOptions, decimal: str | None, warn: Warn
) -> Findings:
    """The stops are numbered from 1, the busiest first."""
    visits, placed = network.visits, network.visits.placed
    count, weights = len(placed.lat), visits.cloud.weights
    stops = Centroids(stop_id=np.arange(1, count + 1))
    if options.name:
        stops["stop_name"] = logged_names(network, options.name)
    stops |= {
        "lat": placed.lat,
        "lon": placed.lon,
        "count": placed.totals(weights).astype(np.int64),
        "radius_m": rounded_m(radii_m(visits)),
        "confidence": placed.confidence,
    }
    if network.kind == "trips":
        for prefix, end in zip(_END_PREFIXES[2], visits.ends, strict=True):
            points = None if network.log.weight is None else np.nan_to_num(network.log.weight)
            stops[f"{prefix}count"] = np.bincount(end.stop_of + 1, points, count + 1)[1:].astype(
                np.int64
            )
    stops |= _times_and_vehicles(network)
    stops |= _sums_and_means(network, options, decimal, warn)
    groups = visits.groups and visits.groups._replace(
        values=take_or_null(visits.groups.values, placed.group)
    )
    return Findings(stops, groups, noise=int(np.count_nonzero(placed.stop_of < 0)))


def radii_m(visits: Visits) -> Floats:
    """Each holds 90% of a stop's visits. It is NaN for a known stop without any."""
    placed = visits.placed
    stops, weights = len(placed.lat), visits.cloud.weights
    return figures.quantiles(placed.stop_of, stops, placed.walk_m, weights, 0.9)


def _times_and_vehicles(network: Network) -> dict[str, Any]:
    visits, placed = network.visits, network.visits.placed
    where, columns = (placed.stop_of, len(placed.lat)), dict[str, Any]()
    if visits.start and visits.end and visits.start.is_dated:
        columns["first_seen"] = figures.extreme_times(*where, visits.start, np.fmin).column()
        columns["last_seen"] = figures.extreme_times(*where, visits.end, np.fmax).column()
        columns["days"] = figures.count_days(*where, visits.start)
    if vehicles := network.vehicles:
        is_nameless = np.asarray(pc.equal(group_names(vehicles.values), "")) & (
            network.stays is None
        )
        codes = np.where(is_nameless, -1, np.arange(len(is_nameless)))[vehicles.of_row[visits.rows]]
        columns["vehicles"] = figures.count_distinct(*where, codes)
    if network.stays and visits.start and visits.end:
        columns.setdefault("vehicles", (placed.totals(None) > 0).astype(np.int64))
        columns["heading"] = placed.heading.round() % 360
        dwell_s = visits.end.seconds - visits.start.seconds
        columns["dwell_median_s"] = figures.medians(*where, dwell_s).round(3)
    return columns


def _by_end(network: Network, name: str, option: str) -> tuple[Int32s, list[Column]]:
    """The columns that tell of each end, and the stops of those ends, one after the other."""
    ends = network.visits.ends
    columns = for_each_end(network.log.table, name, option, len(ends))
    stop_of = [end.stop_of for end, column in zip(ends, columns, strict=True) if column]
    return np.concatenate(stop_of), [column for column in columns if column]


def logged_names(network: Network, name: str) -> pa.Array:
    stops, weight = len(network.visits.placed.lat), network.log.weight
    if not network.log.table.num_columns:
        return pa.nulls(stops, pa.string())
    stop_of, columns = _by_end(network, name, "--name")
    weights = None if weight is None else np.tile(weight, len(columns))
    return figures.commonest(stop_of, stops, stack_columns(columns, ignore), weights)


def _sums_and_means(
    network: Network, options: ColumnOptions, decimal: str | None, warn: Warn
) -> dict[str, Floats]:
    table, found = network.log.table, {}
    for index, (word, names) in enumerate([("sum", options.sum), ("mean", options.mean)]):
        for name in names if table.num_columns else ():
            stop_of, columns = _by_end(network, name, f"--{word}")
            values = np.concatenate([figures.numbers_in(table, c, decimal, warn) for c in columns])
            both = figures.sums_and_means(stop_of, len(network.visits.placed.lat), values)
            found[f"{word}_{find_column(table, name, word).name}"] = both[index]
    return found


def row_columns(network: Network, ids: pa.Array) -> dict[str, pa.Array]:
    ends = list(zip(_END_PREFIXES[len(network.visits.ends)], network.visits.ends, strict=True))
    stops = {f"{prefix}stop_id": take_or_null(ids, end.stop_of) for prefix, end in ends}
    walks = {f"{prefix}walk_m": rounded_m(end.walk_m) for prefix, end in ends}
    return stops | {name: pa.array(metres, from_pandas=True) for name, metres in walks.items()}


def footprints(network: Network) -> Shapes:
    """Around the visits within each stop's `radius_m`, so that no stray one shapes it.

    A known stop without visits gets a dot.
    """
    from hdbgeo.stops.footprints import outline

    cloud, placed = network.visits.cloud, network.visits.placed
    radius_m = radii_m(network.visits)
    is_near = placed.walk_m <= np.append(radius_m, 0)[placed.stop_of]
    unused = np.flatnonzero(np.isnan(radius_m))
    lat = np.append(cloud.keys[0], placed.lat[unused])
    lon = np.append(cloud.keys[1], placed.lon[unused])
    labels = np.append(np.where(is_near, placed.stop_of, -1), unused)
    return outline(on_sphere(lat, lon), labels, placed.lat, placed.lon)


def rounded_m(metres: Floats) -> Floats:
    """Down, so that no walk seems longer than its limit."""
    return np.floor(metres * 10**_METRE_DECIMALS + 1e-6) / 10**_METRE_DECIMALS
