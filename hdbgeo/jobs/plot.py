"""`hdbgeo plot`."""

from hdbgeo.jobs.account import close
from hdbgeo.jobs.intake import load
from hdbgeo.jobs.request import Job, Target
from hdbgeo.native.progress import announce
from hdbgeo.parameters import Parameters
from hdbgeo.pipeline import check_grid
from hdbgeo.render.figures import picture_bytes
from hdbgeo.render.plots import figure_of
from hdbgeo.render.view import Surroundings


def plot(
    job: Job,
    kind: str,
    parameters: Parameters,
    values: list[float] | None,
    view: Surroundings | None,
    target: Target,
) -> None:
    job.staging.check(job.inputs, [target.path])
    log, (cloud, *_) = load(job)
    check_grid(cloud, parameters, job.report.warn)
    figure = figure_of(kind, cloud, parameters, values, view)
    announce("drawing")
    picture = picture_bytes(figure, target.format)
    with job.staging.file(target.path) as file:
        file.write(picture)
    close(job, log.provenance, [])
