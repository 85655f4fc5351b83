"""`hdbgeo cluster --scheduler`."""

import os

from hdbgeo.errors import ParameterError
from hdbgeo.formats.paths import is_stream
from hdbgeo.jobs.cluster_steps import begin, report_clusters
from hdbgeo.jobs.intake import accept_rows
from hdbgeo.jobs.request import Job, Outputs
from hdbgeo.jobs.saving import save, stop_layers
from hdbgeo.parameters import Parameters
from hdbgeo.reading import ColumnOptions
from hdbgeo.registry.clusters import register_points
from hdbgeo.tiled.context import Context
from hdbgeo.tiled.pieces import split_inputs
from hdbgeo.tiled.run import TiledRun
from hdbgeo.tiled.scratch import Scratch


def cluster_on_dask(
    job: Job,
    parameters: Parameters,
    options: ColumnOptions,
    outputs: Outputs,
    scheduler: str,
    workers: int | None,
) -> None:
    _refuse_what_cannot_work(job, parameters.as_hybrid(), outputs)
    if workers and scheduler != "local":
        raise ParameterError(
            "--threads sets the workers of --scheduler local; a running cluster has its own"
        )
    folder = outputs.labeled.path if outputs.labeled else None
    keeper = begin(job, outputs, folder)
    pieces = split_inputs(job.inputs, job.reading.layer, job.report.warn)
    beside = next((path for path in outputs.paths() if not is_stream(path)), "hdbgeo")
    scratch = Scratch(job.staging.scratch(os.path.realpath(beside)))
    context = Context(parameters.as_hybrid(), job.reading, scratch, bool(outputs.footprints))
    context = context._replace(timing=options if keeper else None)

    from hdbgeo.tiled import dask_pool

    job.staging.on_discard.append(dask_pool.kill_local_workers)
    with dask_pool.connect(scheduler, workers, scratch.folder) as pool:
        run = TiledRun(context, pieces, pool, job.report.warn)
        provenance = run.read()
        accept_rows(job, provenance)
        found, ids = run.cluster(), {}
        if keeper:
            found, ids["stop_id"] = register_points(keeper, found, *run.points(), job.report.warn)
        save(job, stop_layers(job, "centroids", outputs, found))
        if folder:
            with job.staging.folder(folder) as aside:
                run.write(aside, ids)
        usage = {
            "workers": pool.workers,
            "scratch_bytes": sum(entry.stat().st_size for entry in os.scandir(scratch.folder)),
            "worker_peak_bytes": pool.peak_bytes(),
        }
        report_clusters(job, outputs, parameters, provenance, found, dask=run.statistics | usage)


def _refuse_what_cannot_work(job: Job, parameters: Parameters, outputs: Outputs) -> None:
    if parameters.algorithm != "hdbscan":
        raise ParameterError("--scheduler runs the algorithms hdbscan and dbscan-star")
    if parameters.max_eps is None:
        raise ParameterError(
            "--scheduler needs a ceiling, such as --max-eps 50m. Without one, a cluster can depend "
            "on points at any distance, so no tile could be worked out from its surroundings alone"
        )
    if outputs.map:
        raise ParameterError("--map needs the whole tree on one machine, so not --scheduler")
    if any(map(is_stream, job.inputs)):
        raise ParameterError("with --scheduler the workers read the inputs, which must be files")
    if outputs.labeled and (is_stream(outputs.labeled.path) or outputs.labeled.format != "parquet"):
        raise ParameterError("with --scheduler, -o names a folder, which gets GeoParquet files")
