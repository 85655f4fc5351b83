"""`hdbgeo cluster` on one machine."""

import pyarrow as pa

from hdbgeo.errors import ignore
from hdbgeo.formats.paths import is_stream
from hdbgeo.formats.read.inputs import pieces_of
from hdbgeo.jobs.cluster_steps import begin, report_clusters
from hdbgeo.jobs.intake import load
from hdbgeo.jobs.request import Job, Outputs
from hdbgeo.jobs.saving import save, stop_layers
from hdbgeo.log.loading import checksum_of, read_again
from hdbgeo.log.rows import row_columns, rows_layer
from hdbgeo.parameters import Parameters
from hdbgeo.pipeline import find_clusters
from hdbgeo.reading import ColumnOptions
from hdbgeo.stops.table import Findings

_MOST_HELD_BYTES = 1 << 31


def cluster(job: Job, parameters: Parameters, options: ColumnOptions, outputs: Outputs) -> None:
    keeper = begin(job, outputs)
    log, observations = load(job)
    if keeper or outputs.map:
        from hdbgeo.registry.clusters import point_times, register_points

        times = point_times(log, options, job.report.warn if keeper else ignore)
    # The rows' other columns are not held during the clustering if they are large, or not needed.
    reread = log.table.nbytes > _MOST_HELD_BYTES and not any(map(is_stream, job.inputs))
    if reread or not outputs.labeled:
        log = log._replace(table=pa.table({}))
        pa.default_memory_pool().release_unused()

    result = find_clusters(observations, parameters, job.report.warn, keep_tree=bool(outputs.map))
    footprints = result.footprints() if outputs.footprints or outputs.map else None
    found = Findings(result.centroids, result.groups(), footprints, result.noise)
    ids = {}
    if keeper:
        points = observations, result.labels.cluster, times
        found, ids["stop_id"] = register_points(keeper, found, *points, job.report.warn)

    if outputs.map:
        from hdbgeo.jobs.map_page import write_cluster_map

        write_cluster_map(job, outputs, result, found, times)
    layers = stop_layers(job, "centroids", outputs, found)
    if outputs.labeled:
        if reread:
            pieces = pieces_of(job.inputs, job.reading.layer, ignore)
            log = read_again(pieces, job.reading, log.decisions, checksum_of(log))
        columns = row_columns(observations.usable, result.columns() | ids)
        layers.append((rows_layer("labeled", log, columns), outputs.labeled))
    save(job, layers)
    report_clusters(job, outputs, parameters, log.provenance, found)
