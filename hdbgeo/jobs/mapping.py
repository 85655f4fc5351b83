"""Gathers what the map shows."""

from typing import Any

import numpy as np

from hdbgeo.core.select import score
from hdbgeo.jobs.request import Job, Outputs
from hdbgeo.native.progress import announce
from hdbgeo.pipeline import Result
from hdbgeo.render import page
from hdbgeo.stops.sweep_table import steps_at
from hdbgeo.stops.table import Clusters
from hdbgeo.tables.columns import columns_of
from hdbgeo.tables.text import text_of

_SLIDER_M = (0, 1, 2, 3, 5, 10, 15, 25)
_MOST_POINTS = 200_000


def write_map(job: Job, outputs: Outputs, result: Result, clusters: Clusters) -> None:
    parameters, found, cloud = result.parameters, clusters.centroids, result.observations.cloud
    shown = np.empty(0, int)
    if outputs.map_points:
        shown = np.sort(np.random.default_rng(0).permutation(cloud.rows)[:_MOST_POINTS])
        if len(shown) < cloud.rows:
            job.report.warn(f"the map shows a random {_MOST_POINTS:,} of the points")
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

    announce("map")
    details: dict[str, Any] = {"name": clusters.names} if any(clusters.names or []) else {}
    for column in columns_of(clusters.table()):
        if column.name not in ("count", "lat", "lon", "radius_m", "max_radius_m", "stability"):
            details[column.name] = text_of(column).to_pylist()
    lat, lon = (key[shown] for key in cloud.keys)
    content = page.Content(
        parameters.in_use(), views, parameters.eps, details, clusters.footprints, lat, lon
    )
    assert outputs.map
    with job.staging.file(outputs.map) as file:
        file.write(page.render(content, outputs.basemap))
