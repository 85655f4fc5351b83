"""How every job begins: with its log, and the observations in it."""

import os
import re

from hdbgeo.errors import HdbgeoError, InputError, ignore
from hdbgeo.formats.paths import is_stream
from hdbgeo.formats.read.inputs import pieces_of, read_inputs
from hdbgeo.jobs.request import Job
from hdbgeo.log.assembly import Log
from hdbgeo.log.loading import read_log
from hdbgeo.log.unusable import filled_rows, review
from hdbgeo.native.progress import announce
from hdbgeo.observations import Observations, observe
from hdbgeo.positions.problems import Tally
from hdbgeo.reading import ReadOptions


def load(job: Job) -> tuple[Log, Observations]:
    announce("reading")
    pieces = pieces_of(job.inputs, job.reading.layer, job.report.warn)
    log = read_log(pieces, job.reading, job.report.warn)
    accept_rows(job, log.provenance.tallies)
    return log, observe(log.ends, log.weight, log.group)


def accept_rows(job: Job, tallies: list[Tally]) -> None:
    """An export that failed is often a bare header. It must not wipe out yesterday's stops."""
    review(tallies, job.reading.strict, job.report.warn)
    if not filled_rows(tallies) and not job.allow_empty:
        for path in filter(_holds_results, job.staging.replaced):
            raise InputError(
                f"the input has no rows, so {path} and the other outputs are left as they are. "
                "To replace them with empty ones, pass --allow-empty"
            )


def _holds_results(path: str) -> bool:
    """What cannot be read as a table, a summary or a map counts as a result."""
    if is_stream(path) or not os.path.exists(path) or not os.path.getsize(path):
        return False
    if os.path.isfile(path):
        with open(path, "rb") as file:
            head = file.read(1 << 16)
        if counted := re.match(rb'\{\s+"rows": (\d+),\s+"skipped": (\d+)', head):
            return int(counted[1]) > int(counted[2])
        if head.lower().startswith(b"<!doctype html"):
            return b'name="hdbgeo-points" content="0"' not in head
        if head.startswith(b"eps_m,"):  # a sweep, with its clusters and its noise
            return re.search(rb"\n[^,]*,(?!0,0,)", head) is not None
    try:
        return any(raw.table.num_rows for raw in read_inputs((path,), ReadOptions(), ignore))
    except HdbgeoError:
        return True
