"""`hdbgeo plot`."""

from hdbgeo.api.plots import figure_of
from hdbgeo.jobs.files import load_rows, tell_written
from hdbgeo.jobs.request import Job, Target
from hdbgeo.native.progress import announce
from hdbgeo.parameters import Parameters
from hdbgeo.render.figures import picture_bytes


def plot(
    job: Job, kind: str, parameters: Parameters, values: list[float] | None, target: Target
) -> None:
    job.staging.check(job.inputs, [target.path])
    cloud = load_rows(job, 0 if kind == "sweep" else parameters.eps).cloud
    figure = figure_of(kind, cloud, parameters, values)
    announce("drawing")
    picture = picture_bytes(figure, target.format)
    with job.staging.file(target.path) as file:
        file.write(picture)
    job.staging.commit()
    tell_written(job, [target.path])
