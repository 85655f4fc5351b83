"""Writes a job's tables."""

import os

import pyarrow as pa

from hdbgeo.formats.write.layers import write_layers
from hdbgeo.formats.write.records import Layer
from hdbgeo.jobs.request import Job, Outputs, Target
from hdbgeo.native.progress import announce
from hdbgeo.positions.records import Positions
from hdbgeo.stops.table import Findings


def save(job: Job, tables: list[tuple[Layer, Target]]) -> None:
    """Tables with the same target become its layers or sheets."""
    announce("writing")
    by_file: dict[Target, list[Layer]] = {}
    for layer, target in tables:
        by_file.setdefault(target, []).append(layer)
    for (path, format_name), layers in by_file.items():
        needs_folder = format_name == "gpkg" and len(layers) > 1
        folder = job.staging.scratch(os.path.realpath(path)) if needs_folder else None
        with job.staging.file(path) as file:
            write_layers(layers, format_name, path, file, job.report.warn, folder)


def stop_layers(name: str, outputs: Outputs, found: Findings) -> list[tuple[Layer, Target]]:
    """The stops, or the clusters' centres; and their footprints."""
    table, centroids, layers = found.table(), found.centroids, []
    if target := outputs.stops:
        shown = _named_stops(found, table) if target.format == "gtfs" else table
        layers.append((Layer(name, shown, Positions(centroids.lat, centroids.lon)), target))
    if outputs.footprints and found.footprints is not None:
        layers.append((Layer("footprints", table, found.footprints), outputs.footprints))
    return layers


def _named_stops(found: Findings, table: pa.Table) -> pa.Table:
    """A name that people gave in the registry comes before one from the log."""
    ids = table["stop_id" if "stop_id" in found.centroids else "cluster"]
    nameless = [None] * len(ids)
    logged = table["stop_name"].to_pylist() if "stop_name" in found.centroids else nameless
    names = [own or other for own, other in zip(found.names or nameless, logged, strict=True)]
    places = {axis: table[axis] for axis in ("lat", "lon")}
    return pa.table({"stop_id": ids, "stop_name": pa.array(names, pa.string()), **places})
