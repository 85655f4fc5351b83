"""Which of a network's stops are known ones, from an official list or a registry."""

import numpy as np
import pyarrow as pa

from hdbgeo.core.levels import STEP_M
from hdbgeo.errors import Warn
from hdbgeo.known.anchors import Sighting
from hdbgeo.known.guiding import Limits
from hdbgeo.known.records import Listed
from hdbgeo.known.roster import Roster, against_list, audit_columns
from hdbgeo.network.stops import Network, describe_stops, logged_names, radii_m
from hdbgeo.network.tracking import fix_stops
from hdbgeo.network.visits import ride_stops
from hdbgeo.reading import ColumnOptions
from hdbgeo.registry.batching import Rows, group_details
from hdbgeo.registry.keeping import Keeper
from hdbgeo.registry.update import Run
from hdbgeo.stops.table import Centroids, Findings
from hdbgeo.tables.groups import group_names, group_rows
from hdbgeo.times.moments import Times


def identify(
    network: Network,
    known: list[Listed] | None,
    keeper: Keeper | None,
    options: ColumnOptions,
    decimal: str | None,
    warn: Warn,
) -> tuple[Network, Findings]:
    """The network as the known stops, if there are any, have changed it; and its stops' table."""
    if known is None and keeper is None:
        return network, describe_stops(network, options, decimal, warn)
    seen = Sighting(network.visits.cloud, network.visits.placed, radii_m(network.visits))
    if keeper:
        roster = keeper.enter(_run(network, seen, options), known, warn)
    else:
        roster = against_list(seen, known or [], _limits(network))
    network = _with_stops(network, roster)
    found = describe_stops(network, options, decimal, warn)

    stops = found.centroids
    logged = stops.pop("stop_name").tolist() if options.name else [None] * len(roster.ids)
    names = [own or other for own, other in zip(roster.names, logged, strict=True)]
    head = Centroids(stop_id=roster.ids)
    if options.name or any(names):
        head["stop_name"] = pa.array(names, pa.string())
    head |= {name: values for name, values in stops.items() if name != "stop_id"}
    if known is not None:
        head |= audit_columns(seen, roster)
    if roster.states is not None:
        head["state"] = pa.array(roster.states, pa.string())
    return network, found._replace(centroids=head, registry=roster.account, feed=roster.feed)


def _limits(network: Network) -> Limits:
    """A ride goes to any stop within a walk. A halt far from every stop is traffic."""
    settings = network.visits.settings
    reach_m = settings.max_walk - STEP_M
    return Limits(settings.min_pts, settings.spacing or 0, reach_m, 0 if network.stays else reach_m)


def _run(network: Network, seen: Sighting, options: ColumnOptions) -> Run:
    visits, ends = network.visits, network.log.ends
    has_start = ~np.isnan(ends[0].lat)
    lat = np.where(has_start, ends[0].lat, ends[-1].lat)
    lon = np.where(has_start, ends[0].lon, ends[-1].lon)
    times: Times | None = network.times if network.times and network.times.is_dated else None
    groups = visits.groups and group_names(visits.groups).to_pylist()
    names = logged_names(network, options.name).to_pylist() if options.name else None
    details = tuple(angle * 1e7 for end in ends[1:] for angle in (end.lat, end.lon))
    if network.log.group:
        by = group_rows(network.log.group)
        details += group_details(group_names(by.values).to_pylist(), by.of_row)
    return Run(
        seen,
        _limits(network),
        Rows(lat, lon, times, network.log.weight, details=details),
        visits.rows,
        groups,
        names,
    )


def _with_stops(network: Network, roster: Roster) -> Network:
    placed, visits, log = roster.guided.placed, network.visits, network.log
    if visits.groups:  # a stop of a group that this log lacks has none to show
        is_absent = placed.group >= len(visits.groups.values)
        placed = placed._replace(group=np.where(is_absent, np.int32(-1), placed.group))
    if network.stays:
        ends = [fix_stops(*log.ends[0][:2], network.stays, placed, visits.settings)]
    else:
        ends = ride_stops(log, visits.rows, placed)
    return network._replace(visits=visits._replace(placed=placed, ends=ends))
