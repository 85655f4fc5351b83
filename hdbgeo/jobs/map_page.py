"""Writes a job's map."""

import numpy as np

from hdbgeo.errors import HdbgeoError, ignore
from hdbgeo.formats.paths import is_stream
from hdbgeo.formats.read.inputs import pieces_of
from hdbgeo.jobs.request import Job, Outputs
from hdbgeo.log.loading import read_log
from hdbgeo.log.roles import leaves
from hdbgeo.log.timing import read_log_times
from hdbgeo.native.progress import announce
from hdbgeo.network.stops import Network
from hdbgeo.observations import Observations
from hdbgeo.pipeline import Result
from hdbgeo.reading import ColumnOptions
from hdbgeo.render.map import content, page
from hdbgeo.render.map.records import Content
from hdbgeo.stops.table import Findings
from hdbgeo.times.moments import Times

_MOST_READ_AGAIN = 5_000_000  # points; dates are not worth the memory that more would take


def write_cluster_map(job: Job, outputs: Outputs, result: Result, clusters: Findings) -> None:
    announce("map")
    times = _times_of(job, result.observations)
    shown = content.of_clusters(
        result, clusters, times, job.inputs, outputs.map_points, job.report.warn
    )
    _write(job, outputs, shown)


def write_stops_map(job: Job, outputs: Outputs, network: Network, found: Findings) -> None:
    shown = content.of_network(network, found, job.inputs, outputs.map_points, job.report.warn)
    _write(job, outputs, shown)


def _times_of(job: Job, observations: Observations) -> Times | None:
    """`cluster` keeps no times, so the input is read again. Doubtful ones are no reason to fail."""
    if observations.cloud.rows > _MOST_READ_AGAIN or any(map(is_stream, job.inputs)):
        return None
    try:
        log = read_log(pieces_of(job.inputs, job.reading.layer, ignore), job.reading, ignore)
        times, _ = read_log_times(log, leaves(log.table), ColumnOptions(), ignore)
    except HdbgeoError:
        return None
    lat = log.ends[0].lat
    is_unchanged = np.array_equal(lat[~np.isnan(lat)], observations.cloud.keys[0])
    return times[0].at(observations.rows()) if times and is_unchanged else None


def _write(job: Job, outputs: Outputs, shown: Content) -> None:
    announce("map")
    assert outputs.map
    with job.staging.file(outputs.map) as file:
        file.write(page.render(shown, outputs.basemap))
