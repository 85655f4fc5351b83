"""`hdbgeo plot`."""

from hdbgeo.jobs.account import close
from hdbgeo.jobs.loading import load
from hdbgeo.jobs.request import Job, Target
from hdbgeo.native.progress import announce
from hdbgeo.parameters import Parameters
from hdbgeo.render.figures import picture_bytes
from hdbgeo.render.plots import figure_of
from hdbgeo.stops.rounding import warn_of_coarse_grid


def plot(
    job: Job, kind: str, parameters: Parameters, values: list[float] | None, target: Target
) -> None:
    job.staging.check(job.inputs, [target.path])
    log, (cloud, *_) = load(job)
    warn_of_coarse_grid(*cloud.keys, parameters.eps, job.report.warn)
    figure = figure_of(kind, cloud, parameters, values)
    announce("drawing")
    picture = picture_bytes(figure, target.format)
    with job.staging.file(target.path) as file:
        file.write(picture)
    close(job, log.provenance, [])
