"""The clusters of `hdbgeo cluster` as stops of a registry."""

import numpy as np
import pyarrow as pa

from hdbgeo.arrays import Int32s
from hdbgeo.core.cloud import Cloud, on_sphere, rows_of
from hdbgeo.errors import InputError, Warn
from hdbgeo.known.anchors import Sighting
from hdbgeo.known.guiding import Limits
from hdbgeo.log.assembly import Log
from hdbgeo.log.roles import leaves
from hdbgeo.log.timing import read_log_times
from hdbgeo.parameters import DEFAULT_MIN_PTS
from hdbgeo.reading import ColumnOptions
from hdbgeo.registry.batching import Rows
from hdbgeo.registry.keeping import Keeper
from hdbgeo.registry.migration import version_1_digest
from hdbgeo.registry.update import Run
from hdbgeo.stops.candidates import STOP_RADIUS_M
from hdbgeo.stops.placement import Placement
from hdbgeo.stops.table import Centroids, Findings
from hdbgeo.stops.votes import commonest_codes
from hdbgeo.tables.columns import take_or_null
from hdbgeo.tables.groups import group_names, group_rows
from hdbgeo.times.moments import Times


def point_times(log: Log, options: ColumnOptions, warn: Warn) -> Times | None:
    """Of the usable rows. Clustering needs none, so a column that nobody named may fail."""
    try:
        times, _ = read_log_times(log, leaves(log.table), options, warn)
    except InputError as error:
        if options.time:
            raise
        warn(f"the registry goes by --date, or else by today, because {error}")
        return None
    usable = np.flatnonzero(~np.isnan(log.ends[0].lat))
    return times[0].at(usable) if times and times[0].is_dated else None


def register_points(
    keeper: Keeper, found: Findings, cloud: Cloud, labels: Int32s, times: Times | None, warn: Warn
) -> tuple[Findings, pa.Array]:
    """The findings with a `stop_id` and a `state`, and each point's `stop_id`."""
    return _register(keeper, found, cloud, labels, Rows(*cloud.keys, times), warn)


def register_centroids(keeper: Keeper, found: Findings, warn: Warn) -> Findings:
    """Without their rows, each cluster goes to one stop as a whole."""
    centres = found.centroids
    codes = group_rows(found.groups).of_row if found.groups else None
    cloud = on_sphere(centres.lat, centres.lon, centres.count.astype(np.int64), codes)
    labels, rows = np.arange(cloud.rows, dtype=np.int32), Rows(*cloud.keys, are_summaries=True)
    return _register(keeper, found, cloud, labels, rows, warn)[0]


def _register(
    keeper: Keeper, found: Findings, cloud: Cloud, labels: Int32s, rows: Rows, warn: Warn
) -> tuple[Findings, pa.Array]:
    centres, count = found.centroids, len(found.centroids.lat)
    codes, groups = np.zeros(count, np.int32), None
    if found.groups and cloud.groups is not None:
        codes = cloud.groups[rows_of(labels, count + 1)[:count]]
        names = dict(zip(codes.tolist(), group_names(found.groups).to_pylist(), strict=True))
        # A group without a cluster needs no name, only one that no stop has.
        groups = [names.get(code, f"\0{code}") for code in range(cloud.groups.max(initial=-1) + 1)]
    sure, unknown = np.ones(count), np.full(count, np.nan)
    placed = Placement(centres.lat, centres.lon, codes, sure, unknown, labels, np.zeros(cloud.rows))
    narrow = np.flatnonzero(centres.radius_m <= STOP_RADIUS_M)
    seen = Sighting(cloud, placed.only(narrow), centres.radius_m[narrow].astype(float))
    run = Run(seen, Limits(DEFAULT_MIN_PTS), rows, np.arange(cloud.rows), groups)
    roster = keeper.enter(run._replace(old_digest=version_1_digest(found)), None, warn)

    stop_of = roster.guided.placed.stop_of
    stops = np.full(count, -1)
    stops[narrow] = commonest_codes(seen.placed.stop_of, len(narrow), stop_of, cloud.weights)
    ids = take_or_null(roster.ids, stops)
    columns = {
        "stop_id": np.array(ids.to_pylist(), object) if ids.null_count else ids.to_numpy(False),
        "state": np.array([*(roster.states or []), None], object)[stops],
    }
    registered = found._replace(
        centroids=Centroids(centres | columns),
        names=[roster.names[stop] if stop >= 0 else None for stop in stops],
        registry=roster.account,
        feed=roster.feed,
    )
    return registered, take_or_null(roster.ids, stop_of)
