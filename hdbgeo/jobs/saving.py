"""Writes a job's tables."""

import pyarrow as pa

from hdbgeo.formats.write.layers import write_layer
from hdbgeo.formats.write.records import Layer
from hdbgeo.jobs.request import Job, Outputs, Target
from hdbgeo.native.progress import announce
from hdbgeo.positions.records import Positions
from hdbgeo.stops.table import Centroids, Clusters


def save(job: Job, layer: Layer, target: Target) -> None:
    with job.staging.file(target.path) as file:
        write_layer(layer, target.format, target.path, file, job.report.warn)


def save_stops(job: Job, outputs: Outputs, found: Clusters) -> None:
    announce("writing")
    table, centroids = found.table(), found.centroids
    if target := outputs.centroids:
        shown = _gtfs(centroids, found.names) if target.format == "gtfs" else table
        save(job, Layer("centroids", shown, Positions(centroids.lat, centroids.lon)), target)
    if outputs.footprints and found.footprints is not None:
        save(job, Layer("footprints", table, found.footprints), outputs.footprints)


def _gtfs(centroids: Centroids, names: list[str | None] | None) -> pa.Table:
    ids = centroids.get("stop_id", centroids.cluster).tolist()
    rows: dict[str, tuple[str, ...]] = {}
    for stop_id, name, lat, lon in zip(
        ids, names or [None] * len(ids), centroids.lat, centroids.lon, strict=True
    ):
        if stop_id is not None:  # an earlier day, run again, may have parts of one stop
            one_line = " ".join((name or f"Stop {stop_id}").split())
            rows.setdefault(stop_id, (str(stop_id), one_line, f"{lat:.7f}", f"{lon:.7f}"))
    header = "stop_id", "stop_name", "stop_lat", "stop_lon"
    columns = [pa.array([row[i] for row in rows.values()], pa.string()) for i in range(len(header))]
    return pa.table(columns, header)
