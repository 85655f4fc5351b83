"""Turns the clusters of a run, on one machine or on many, into the outputs."""

import contextlib
import datetime
import json
from collections.abc import Callable
from typing import Any, NamedTuple

import pyarrow as pa

import hdbgeo
from hdbgeo.api.clustering import Centroids
from hdbgeo.formats.columns import free_name
from hdbgeo.formats.tables import group_names, text_column
from hdbgeo.formats.write.records import Layer, Positions
from hdbgeo.jobs.files import save, tell_written
from hdbgeo.jobs.request import Job, Outputs
from hdbgeo.native.progress import announce
from hdbgeo.rows import Found
from hdbgeo.wording import counted, describe


class Names(NamedTuple):
    """What the registry calls each cluster."""

    ids: pa.Array
    names: list[str | None]


# Writes the outputs that need rows, given the stop ids and the centroids' table. It may return
# more entries for the summary.
WriteRows = Callable[[Names | None, pa.Table], dict[str, Any]]


def check_registry(job: Job, outputs: Outputs) -> None:
    """A damaged registry is better found before the work than after."""
    if outputs.registry:
        from hdbgeo.registry.file import read_registry

        registry = read_registry(outputs.registry)
        if not registry.state.runs and any(stop.record.runs_seen for stop in registry.stops):
            job.report.warn(
                f"{outputs.registry} has lost its hdbgeo_state. Earlier runs are not recognised, "
                "and the id of a deleted stop may be given out again"
            )


def deliver(job: Job, outputs: Outputs, found: Found, write_rows: WriteRows) -> None:
    with contextlib.ExitStack() as until_committed:
        names, extra = None, dict[str, int]()
        if outputs.registry:
            names, extra = _update_registry(job, outputs.registry, found, until_committed)
        announce("writing")
        table, centres = _centroid_table(found, names), found.centroids
        if outputs.centroids:
            shown = _gtfs(centres, names) if outputs.centroids.format == "gtfs" else table
            save(
                job,
                Layer("centroids", shown, Positions(centres.lat, centres.lon)),
                outputs.centroids,
            )
        if outputs.footprints and found.footprints is not None:
            save(job, Layer("footprints", table, found.footprints), outputs.footprints)
        summary = _counts(found) | extra | write_rows(names, table)
        if outputs.summary:
            with job.staging.file(outputs.summary) as file:
                file.write(
                    json.dumps(summary | _details(job, outputs, found), indent=2).encode() + b"\n"
                )
        job.staging.commit()
    _tell(job, outputs, found, summary)


def _update_registry(
    job: Job, path: str, found: Found, until_committed: contextlib.ExitStack
) -> tuple[Names, dict[str, int]]:
    from hdbgeo.registry.file import locked, read_registry, registry_bytes
    from hdbgeo.registry.update import Sighting, enter

    announce("registry")
    until_committed.enter_context(locked(path, lambda: announce("waiting for the registry")))
    registry, centres = read_registry(path), found.centroids
    groups = None if found.groups is None else group_names(text_column(found.groups, 0)).to_pylist()
    today = datetime.datetime.now(datetime.UTC).date().isoformat()
    entered = enter(
        registry, Sighting(centres.lat, centres.lon, centres.radius_m, centres.count, groups, today)
    )
    if None in entered.ids:
        job.report.warn(
            f"this run was entered before, and its stop has since left {path} for "
            f"{counted(entered.ids.count(None), 'cluster')}, whose stop_id is now null"
        )
    if entered.changed:
        with job.staging.file(path, durable=True) as file:
            file.write(registry_bytes(registry))
    every_id = (stop.record.stop_id or 0 for stop in registry.stops)
    if all(isinstance(stop_id, int) and abs(stop_id) < 2**63 for stop_id in every_id):
        ids = pa.array(entered.ids, pa.int64())
    else:
        ids = pa.array(
            [None if value is None else str(value) for value in entered.ids], pa.string()
        )
    return Names(ids, entered.names), {"stops": len(registry.stops), "new_stops": entered.new_stops}


def _centroid_table(found: Found, names: Names | None) -> pa.Table:
    columns = found.centroids._asdict()
    table = pa.table({name: pa.array(values, from_pandas=True) for name, values in columns.items()})
    if names:
        table = table.append_column("stop_id", names.ids)
    if found.groups is not None:
        field = found.groups.field(0)
        name = free_name(field.name, table.column_names.__contains__)
        table = table.add_column(1, field.with_name(name), found.groups.column(0))
    return table


def _gtfs(centres: Centroids, names: Names | None) -> pa.Table:
    ids = (names.ids if names else pa.array(centres.cluster)).to_pylist()
    given = names.names if names else [None] * len(ids)
    rows: dict[str, tuple[str, ...]] = {}
    for stop_id, name, lat, lon in zip(ids, given, centres.lat, centres.lon, strict=True):
        if stop_id is not None:  # an earlier day, run again, may have parts of one stop
            one_line = " ".join((name or f"Stop {stop_id}").split())
            rows.setdefault(stop_id, (str(stop_id), one_line, f"{lat:.7f}", f"{lon:.7f}"))
    header = "stop_id", "stop_name", "stop_lat", "stop_lon"
    columns = [pa.array([row[i] for row in rows.values()], pa.string()) for i in range(len(header))]
    return pa.table(columns, header)


def _counts(found: Found) -> dict[str, Any]:
    return {
        "rows": sum(tally.rows for tally in found.tallies),
        "skipped": sum(tally.skipped for tally in found.tallies),
        "clusters": len(found.centroids.cluster),
        "noise": found.noise,
    }


def _details(job: Job, outputs: Outputs, found: Found) -> dict[str, Any]:
    reading = {name: getattr(job.reading, name) for name in ("weight", "by")}
    return {
        "parameters": found.parameters.in_use() | reading,
        "inputs": job.inputs,
        "outputs": outputs.paths(),
        "warnings": job.report.warnings,
        **job.report.costs(),
        "version": hdbgeo.__version__,
    }


def _tell(job: Job, outputs: Outputs, found: Found, summary: dict[str, Any]) -> None:
    say, points = job.report.say, summary["rows"] - summary["skipped"]
    say(counted(points, "point") + (f" ({'; '.join(found.remarks)})" if found.remarks else ""))
    share = found.noise / max(points, 1)
    say(
        f"{counted(summary['clusters'], 'cluster')}, {counted(found.noise, 'noise point')}"
        + f" ({share:.1%})"
    )
    if summary["clusters"]:
        centres = found.centroids
        widest = centres.max_radius_m.argmax()
        reach, radius = describe(centres.max_radius_m[widest]), describe(centres.radius_m[widest])
        say(f"widest: cluster {widest}, up to {reach} from its centre, 90% within {radius}")
    if "stops" in summary:
        say(f"registry: {counted(summary['stops'], 'stop')}, {summary['new_stops']:,} new")
    tell_written(job, outputs.paths())
