"""A pool that needs no Dask."""

from hdbgeo.native.threads import running
from hdbgeo.tiled.context import BYTES_PER_SITE


class OneByOne:
    workers = tasks_per_worker = 1

    def __init__(self, most_sites=10**7, runs=1):
        """A task whose worker dies is run again, which `runs` imitates."""
        self.task_bytes, self._runs = most_sites * BYTES_PER_SITE, runs

    def map(self, task, arguments):
        with running(1):
            return [[task(*these) for _ in range(self._runs)][-1] for these in arguments]

    def peak_bytes(self):
        return 0
