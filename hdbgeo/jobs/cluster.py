"""`hdbgeo cluster` on one machine."""

from typing import Any

import numpy as np
import pyarrow as pa

from hdbgeo.api.algorithms import run, run_keeping_tree
from hdbgeo.errors import require_extra
from hdbgeo.formats.paths import is_stream
from hdbgeo.jobs.delivery import Names, check_registry, deliver
from hdbgeo.jobs.files import load_rows, read_again, save
from hdbgeo.jobs.request import Job, Outputs
from hdbgeo.parameters import Parameters
from hdbgeo.rows import Found, points_layer, take_or_null

_MOST_HELD_BYTES = 1 << 31


def cluster(job: Job, parameters: Parameters, outputs: Outputs) -> None:
    if outputs.map:
        require_extra("maplibre", "map")
    job.staging.check(job.inputs, outputs.paths(), registry=outputs.registry)
    check_registry(job, outputs)
    points, cloud, groups = load_rows(job, parameters.eps)
    # The rows' other columns are not held during the clustering if they are large, or not needed.
    reread = points.table.nbytes > _MOST_HELD_BYTES and not any(map(is_stream, job.inputs))
    if reread or not outputs.labeled:
        points = points._replace(table=pa.table({}))
        pa.default_memory_pool().release_unused()
    # Only the map's slider needs the tree afterwards.
    result, tree = (
        run_keeping_tree(cloud, parameters) if outputs.map else (run(cloud, parameters), None)
    )
    if groups is not None and cloud.groups is not None:
        groups = groups.take(cloud.groups[result.example_rows()])
    found = Found(
        parameters,
        result.centroids,
        groups,
        result.footprints() if outputs.footprints or outputs.map else None,
        points.tallies,
        int(np.count_nonzero(result.labels < 0)),
        points.remarks,
    )

    def write_rows(names: Names | None, centroids: pa.Table) -> dict[str, Any]:
        if outputs.map:
            from hdbgeo.jobs.mapping import write_map

            write_map(job, outputs, result, tree, centroids, found.footprints, names)
        if outputs.labeled:
            rows = read_again(job, points) if reread else points
            ids = {"stop_id": take_or_null(names.ids, result.labels)} if names else {}
            save(job, points_layer("labeled", rows, result.columns() | ids), outputs.labeled)
        return {}

    deliver(job, outputs, found, write_rows)
