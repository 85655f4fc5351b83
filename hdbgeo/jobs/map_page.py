"""Gathers what the map shows."""

from typing import Any

import numpy as np

from hdbgeo.arrays import Int64s
from hdbgeo.core.cloud import Cloud
from hdbgeo.core.select import score
from hdbgeo.jobs.request import Job, Outputs
from hdbgeo.native.progress import announce
from hdbgeo.network.stops import Network
from hdbgeo.pipeline import Result
from hdbgeo.render import page
from hdbgeo.stops.sweep_table import steps_at
from hdbgeo.stops.table import Findings
from hdbgeo.tables.columns import columns_of
from hdbgeo.tables.text import text_of

_SLIDER_M = (0, 1, 2, 3, 5, 10, 15, 25)
_MOST_POINTS = 200_000


def write_cluster_map(job: Job, outputs: Outputs, result: Result, clusters: Findings) -> None:
    parameters, found, cloud = result.parameters, clusters.centroids, result.observations.cloud
    shown = _shown(job, outputs, cloud.rows)
    noise = int(cloud.points - found.count.sum())
    views = {
        parameters.eps: page.View(
            found.lat, found.lon, found.count, found.radius_m, noise, result.labels.cluster[shown]
        )
    }
    if tree := result.tree:
        values = [eps for eps in parameters.under_ceiling(_SLIDER_M) if eps != parameters.eps]
        steps = steps_at(tree, parameters, values) if values else []
        for eps, step in zip(values, steps, strict=True):
            assert step.centres
            chosen = tree.choose(parameters._replace(eps=eps))
            labels = score(tree.condensed, chosen, tree.of_row[shown])[0]
            views[eps] = page.View(
                *step.centres[:2], step.size, step.centres.radius_m, step.noise, labels
            )

    _write(job, outputs, parameters.in_use(), views, parameters.eps, clusters, cloud, shown)


def write_stops_map(job: Job, outputs: Outputs, network: Network, found: Findings) -> None:
    visits, stops = network.visits, found.centroids
    shown, eps = _shown(job, outputs, visits.cloud.rows), visits.settings.eps or 0.0
    labels = visits.placed.stop_of[shown]
    view = page.View(stops.lat, stops.lon, stops.count, stops.radius_m, found.noise, labels)
    used = {name: value for name, value in visits.settings._asdict().items() if value is not None}
    _write(job, outputs, used, {eps: view}, eps, found, visits.cloud, shown)


def _shown(job: Job, outputs: Outputs, points: int) -> Int64s:
    if not outputs.map_points:
        return np.empty(0, np.int64)
    if points > _MOST_POINTS:
        job.report.warn(f"the map shows a random {_MOST_POINTS:,} of the points")
    return np.sort(np.random.default_rng(0).permutation(points)[:_MOST_POINTS])


def _write(
    job: Job,
    outputs: Outputs,
    parameters: dict[str, Any],
    views: dict[float, page.View],
    eps: float,
    found: Findings,
    cloud: Cloud,
    shown: Int64s,
) -> None:
    announce("map")
    details: dict[str, Any] = {"name": found.names} if any(found.names or []) else {}
    for column in columns_of(found.table()):
        if column.name not in ("count", "lat", "lon", "radius_m", "max_radius_m", "stability"):
            details[column.name] = text_of(column).to_pylist()
    lat, lon = (key[shown] for key in cloud.keys)
    content = page.Content(parameters, views, eps, details, found.footprints, lat, lon)
    assert outputs.map
    with job.staging.file(outputs.map) as file:
        file.write(page.render(content, outputs.basemap))
