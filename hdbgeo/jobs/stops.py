"""`hdbgeo stops`."""

from typing import Any

import numpy as np
import pyarrow as pa

from hdbgeo.errors import InputError, ParameterError
from hdbgeo.formats.write.records import Layer
from hdbgeo.jobs.account import close, registry_lines
from hdbgeo.jobs.cluster_steps import begin
from hdbgeo.jobs.intake import load_log
from hdbgeo.jobs.request import Job, Outputs, Target
from hdbgeo.jobs.saving import save, stop_layers
from hdbgeo.known.reading import read_known
from hdbgeo.known.roster import AUDITS
from hdbgeo.log.rows import rows_layer
from hdbgeo.native.progress import announce
from hdbgeo.network import tables
from hdbgeo.network.finding import Meaning, find_network, interpret
from hdbgeo.network.identity import identify
from hdbgeo.network.stops import Network, footprints, row_columns
from hdbgeo.positions.records import Positions
from hdbgeo.reading import ColumnOptions
from hdbgeo.stops.settings import StopSettings
from hdbgeo.stops.table import Findings
from hdbgeo.wording import counted, describe

_VISITS = {"points": "point", "trips": "trip end", "tracks": "stay"}
_SURE = 0.5


def stops(
    job: Job,
    options: ColumnOptions,
    settings: StopSettings,
    known_path: str | None,
    outputs: Outputs,
) -> None:
    keeper = begin(job, outputs, known=known_path)
    known = read_known(known_path, job.report.warn) if known_path else None
    log, warn = load_log(job), job.report.warn
    kind = job.reading.kind
    if not log.table.num_rows:  # a day without rows gives whatever tables were asked for
        kind, log = (
            "tracks" if outputs.stays else kind,
            log._replace(ends=log.ends[:1] * (2 if outputs.flows else len(log.ends))),
        )
    meaning = interpret(log, kind, options, warn)
    if meaning.tracks and outputs.are_defaults:  # rows of tracks show where people were
        outputs = outputs._replace(labeled=None, stops=outputs.stops or outputs.labeled)
        job.staging.outputs = outputs.paths()
    if log.table.num_rows:
        _refuse_what_it_lacks(outputs, meaning, len(log.ends))

    network = find_network(log, meaning, settings, warn)
    announce("figures")
    network, found = identify(network, known, keeper, options, job.reading.decimal, warn)
    if outputs.footprints or outputs.map:
        found = found._replace(footprints=footprints(network))
    layers = stop_layers(job, "stops", outputs, found)
    save(job, layers + _other_layers(network, found.ids()["stop_id"], outputs))
    if outputs.map:
        from hdbgeo.jobs.map_page import write_stops_map

        write_stops_map(job, outputs, network, found)
    _finish(job, outputs, network, found)


def _refuse_what_it_lacks(outputs: Outputs, meaning: Meaning, ends: int) -> None:
    if outputs.flows and ends < 2:
        raise ParameterError("--flows needs trips, whose other end --end-lat and --end-lon name")
    if outputs.stays and not meaning.tracks:
        raise ParameterError("--stays needs tracks, and this log was not read as --kind tracks")
    if outputs.counts and not (meaning.times and meaning.times[0].is_dated):
        raise InputError("--counts needs dates and times. Name their column with --time")


def _other_layers(network: Network, ids: pa.Array, outputs: Outputs) -> list[tuple[Layer, Target]]:
    layers = []
    if outputs.flows:
        flows = tables.flow_table(network, ids)
        has_geometry = outputs.flows.format not in ("csv", "xlsx")
        lines = tables.flow_lines(flows) if has_geometry else None
        layers.append((Layer("flows", flows, lines), outputs.flows))
    if outputs.counts:
        layers.append((Layer("counts", tables.count_table(network, ids), None), outputs.counts))
    if outputs.stays:
        stays = tables.stays_with_stops(network, ids)
        places = Positions(stays["lat"].to_numpy(), stays["lon"].to_numpy())
        layers.append((Layer("stays", stays, places), outputs.stays))
    if outputs.labeled:
        rows = rows_layer("labeled", network.log, row_columns(network, ids))
        layers.append((rows, outputs.labeled))
    return layers


def _finish(job: Job, outputs: Outputs, network: Network, found: Findings) -> None:
    visits, stops = network.visits, found.centroids
    total, sure = visits.cloud.rows, int(np.count_nonzero(stops.confidence >= _SURE))
    served, noun = total - found.noise, _VISITS[network.kind]
    lines = [
        f"taken as {network.kind}"
        + (f" ({'; '.join(network.remarks)})" if network.remarks else ""),
        f"{counted(len(stops.lat), 'stop')}, {sure:,} of them with a confidence of {_SURE} or more",
        f"{served:,} of {counted(total, noun)} at a stop ({served / max(total, 1):.1%})",
    ]
    findings: dict[str, Any] = {
        "kind": network.kind,
        "stops": len(stops.lat),
        "confident_stops": sure,
        "visits": total,
        "without_stop": found.noise,
    }
    if served:
        walks = visits.placed.walk_m[visits.placed.stop_of >= 0]
        lines[-1] += f", half within {describe(float(np.median(walks)))} of it"
    if total and not len(stops.lat):
        lines.append(
            f"a stop needs {visits.settings.min_pts} {noun}s at one place; --min-pts sets that"
        )
    if network.kind == "trips":
        both = int(np.count_nonzero(np.minimum(*(end.stop_of for end in visits.ends)) >= 0))
        rows, findings["trips_with_both_stops"] = network.log.table.num_rows, both
        lines.append(
            f"{both:,} of {counted(rows, 'trip')} with both stops ({both / max(rows, 1):.1%})"
        )
    if "audit" in stops:
        verdicts = stops.audit.tolist()
        findings["audit"] = {word: verdicts.count(word) for word in AUDITS}
        lines.append(
            "audit: " + ", ".join(f"{n:,} {word}" for word, n in findings["audit"].items())
        )
    if account := found.registry:
        lines += registry_lines(account)
        findings |= {("registry_stops" if key == "stops" else key): account[key] for key in account}
    used = visits.settings._asdict() | {"weight": job.reading.weight, "by": job.reading.by}
    findings |= {"columns": network.remarks, "parameters": used}
    close(job, network.log.provenance, lines, outputs.summary, findings, "row")
