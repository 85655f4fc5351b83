"""The time and the memory that each stage of a job takes."""

import time
from collections import defaultdict

from hdbgeo.system import peak_bytes


class Stopwatch:
    def __init__(self) -> None:
        self.stage = "starting"
        self.seconds: dict[str, float] = defaultdict(float)
        self._peaks: dict[str, float] = {}
        self._start = self._since = time.perf_counter()

    def elapsed(self) -> float:
        return time.perf_counter() - self._start

    def begin(self, stage: str) -> None:
        now = time.perf_counter()
        self.seconds[self.stage] += now - self._since
        self._peaks[self.stage] = round(peak_bytes() / 1e6)
        self.stage, self._since = stage, now

    def costs(self) -> dict[str, dict[str, float]]:
        """By stage: its seconds, and the most memory that the process had held by its end."""
        self.begin(self.stage)
        seconds = {**self.seconds, "total": self.elapsed()}
        return {
            name: {stage.replace(" ", "_"): round(value, 4) for stage, value in values.items()}
            for name, values in {"seconds": seconds, "peak_megabytes": self._peaks}.items()
        }
