"""What a job says on standard error."""

import contextlib
import os
import re
import threading
from collections.abc import Iterator

from hdbgeo.cli.progress_bar import ProgressBar, write
from hdbgeo.cli.stopwatch import Stopwatch


def printable(message: str) -> str:
    """Text from a file must not steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], message)


class Report:
    """It also listens to the job's progress, for the bar and the stopwatch."""

    def __init__(self, quiet: bool) -> None:
        self.warnings: list[str] = []
        self._quiet, self._lock = quiet, threading.RLock()
        self._bar, self._stopwatch = ProgressBar(not quiet and os.isatty(2)), Stopwatch()

    def warn(self, message: str) -> None:
        with self._lock:
            if message not in self.warnings:
                self.warnings.append(message)
                self._print(f"Warning: {message}")

    def say(self, message: str) -> None:
        """Part of the closing account."""
        self.finish()
        if not self._quiet:
            self._print(message)

    def fail(self, message: str) -> None:
        self.finish()
        self._print(f"Error: {message}")

    def finish(self) -> None:
        """Take the progress bar away for good."""
        with self._lock:
            self._bar.finish()

    def draw(self) -> None:
        with self._lock:
            self._bar.draw(self._stopwatch.stage, self._stopwatch.elapsed())

    def begin(self, stage: str) -> None:
        with self._lock:
            self._stopwatch.begin(stage)
            self.advance(0)

    def advance(self, share: float) -> None:
        self._bar.advance(self._stopwatch.stage, share)

    @contextlib.contextmanager
    def compiling(self) -> Iterator[None]:
        if "compiling" not in self._stopwatch.seconds and not self._quiet:
            self._print("compiling for this machine; later runs skip this")
        stage = self._stopwatch.stage
        self.begin("compiling")
        try:
            yield
        finally:
            self.begin(stage)

    def costs(self) -> dict[str, dict[str, float]]:
        with self._lock:
            return self._stopwatch.costs()

    def _print(self, message: str) -> None:
        with self._lock:
            self._bar.clear()
            write(printable(message) + "\n")
