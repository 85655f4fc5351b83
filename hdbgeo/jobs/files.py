"""Reading and writing, as every job does it."""

import numpy as np
import pyarrow as pa

from hdbgeo.errors import InputError
from hdbgeo.formats.paths import output_name
from hdbgeo.formats.read.points import Points, read_points
from hdbgeo.formats.write.layers import write_layer
from hdbgeo.formats.write.records import Layer
from hdbgeo.jobs.request import Job, Target
from hdbgeo.native.progress import announce
from hdbgeo.rows import Rows, usable_rows
from hdbgeo.stops.rounding import coarse_grid_warning


def load_rows(job: Job, eps_m: float = 0) -> Rows:
    announce("reading")
    points = read_points(job.inputs, job.reading, job.report.warn)
    pa.default_memory_pool().release_unused()  # what parsing needed
    rows = usable_rows(points)
    if warning := coarse_grid_warning(*rows.cloud.keys, eps_m):
        job.report.warn(warning)
    return rows


def read_again(job: Job, before: Points) -> Points:
    pa.default_memory_pool().release_unused()
    table, lat, lon, *_ = read_points(job.inputs, job.reading, lambda _: None)
    if not all(
        np.array_equal(*pair, equal_nan=True) for pair in [(lat, before.lat), (lon, before.lon)]
    ):
        raise InputError("the input changed during the run")
    return before._replace(table=table)


def save(job: Job, layer: Layer, target: Target) -> None:
    with job.staging.file(target.path) as file:
        write_layer(layer, target.format, target.path, file, job.report.warn)


def tell_written(job: Job, paths: list[str]) -> None:
    job.report.say("wrote " + ", ".join(map(output_name, paths)))
