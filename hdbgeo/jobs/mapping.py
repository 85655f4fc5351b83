"""Gathers what the map shows."""

from typing import Any

import numpy as np
import pyarrow as pa

from hdbgeo.api.clustering import Clustering
from hdbgeo.api.hierarchy import Hierarchy
from hdbgeo.formats.tables import text_column
from hdbgeo.jobs.delivery import Names
from hdbgeo.jobs.request import Job, Outputs
from hdbgeo.native.kernel import Array
from hdbgeo.native.progress import announce
from hdbgeo.render import page

_SLIDER_M = (0, 1, 2, 3, 5, 10, 15, 25)
_MOST_POINTS = 200_000


def write_map(
    job: Job,
    outputs: Outputs,
    result: Clustering,
    tree: Hierarchy | None,
    centroids: pa.Table,
    footprints: Array | None,
    names: Names | None,
) -> None:
    parameters, found = result.parameters, result.centroids
    shown = np.empty(0, int)
    if outputs.map_points:
        shown = np.sort(np.random.default_rng(0).permutation(len(result.labels))[:_MOST_POINTS])
        if len(shown) < len(result.labels):
            job.report.warn(f"the map shows a random {_MOST_POINTS:,} of the points")
    noise = int(result.cloud.points - found.count.sum())
    views = {
        parameters.eps: page.View(
            found.lat, found.lon, found.count, found.radius_m, noise, result.labels[shown]
        )
    }
    if tree:
        ceiling = np.inf if parameters.max_eps is None else parameters.max_eps
        values = [float(eps) for eps in _SLIDER_M if eps <= ceiling and eps != parameters.eps]
        steps = tree.steps(values, parameters.selection, parameters.center) if values else []
        for eps, step in zip(values, steps, strict=True):
            assert step.centres
            labels = tree.cluster_indices(parameters._replace(eps=eps), shown)
            views[eps] = page.View(
                *step.centres[:2], step.size, step.centres.radius_m, step.noise, labels
            )

    announce("map")
    details: dict[str, Any] = {"name": names.names} if names and any(names.names) else {}
    for index, name in enumerate(centroids.column_names):
        if name not in ("count", "lat", "lon", "radius_m", "max_radius_m", "stability"):
            details[name] = text_column(centroids, index).to_pylist()
    lat, lon = (key[shown] for key in result.cloud.keys)
    content = page.Content(
        parameters.in_use(), views, parameters.eps, details, footprints, lat, lon
    )
    assert outputs.map
    with job.staging.file(outputs.map) as file:
        file.write(page.render(content, outputs.basemap))
