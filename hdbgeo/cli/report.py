"""Messages and progress on standard error, and the time that each stage takes."""

import contextlib
import os
import re
import threading
import time
from collections import defaultdict
from collections.abc import Iterator

from hdbgeo.machine import peak_bytes

_BAR_WIDTH = 24
_BAR_DELAY_S = 0.4
# Roughly where in a run each stage starts and ends.
_SHARES = {
    "reading": (0.0, 0.25),
    "sorting": (0.25, 0.3),
    "core distances": (0.3, 0.35),
    "spanning tree": (0.35, 0.5),
    "ordering": (0.35, 0.6),
    "condensing": (0.5, 0.55),
    "routing": (0.25, 0.3),
    "tiles": (0.3, 0.55),
    "merging": (0.55, 0.6),
    "writing": (0.65, 1.0),
}


def write(text: str) -> None:
    with contextlib.suppress(OSError):  # nobody may be listening
        os.write(2, text.encode(errors="backslashreplace"))


def printable(message: str) -> str:
    """Text from a file must not steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", lambda found: repr(found[0])[1:-1], message)


class Report:
    def __init__(self, quiet: bool) -> None:
        self.warnings: list[str] = []
        self._quiet, self._has_bar = quiet, not quiet and os.isatty(2)
        self._lock = threading.RLock()
        self._seconds: dict[str, float] = defaultdict(float)
        self._peaks: dict[str, float] = {}
        self._start = self._since = time.perf_counter()
        self._stage, self._share, self._drawn = "starting", 0.0, False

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
            self._has_bar = False
            self._clear()

    def begin(self, stage: str) -> None:
        with self._lock:
            now = time.perf_counter()
            self._seconds[self._stage] += now - self._since
            self._peaks[self._stage] = round(peak_bytes() / 1e6)
            self._stage, self._since = stage, now
            self.advance(0)

    def advance(self, share: float) -> None:
        start, end = _SHARES.get(self._stage, (self._share, self._share))
        self._share = max(self._share, start + share * (end - start))

    @contextlib.contextmanager
    def compiling(self) -> Iterator[None]:
        if "compiling" not in self._seconds and not self._quiet:
            self._print("compiling for this machine; later runs skip this")
        stage = self._stage
        self.begin("compiling")
        try:
            yield
        finally:
            self.begin(stage)

    def costs(self) -> dict[str, dict[str, float]]:
        """By stage: its seconds, and the most memory that the process had held by its end."""
        self.begin(self._stage)
        seconds = {**self._seconds, "total": time.perf_counter() - self._start}
        return {
            name: {stage.replace(" ", "_"): round(value, 4) for stage, value in values.items()}
            for name, values in {"seconds": seconds, "peak_megabytes": dict(self._peaks)}.items()
        }

    def draw(self) -> None:
        elapsed = time.perf_counter() - self._start
        with self._lock:
            if self._has_bar and elapsed > _BAR_DELAY_S:
                bar = ("#" * round(self._share * _BAR_WIDTH)).ljust(_BAR_WIDTH, "-")
                write(f"\r[{bar}] {self._share:4.0%}  {self._stage}, {elapsed:.0f} s\x1b[K")
                self._drawn = True

    def _print(self, message: str) -> None:
        with self._lock:
            self._clear()
            write(printable(message) + "\n")

    def _clear(self) -> None:
        if self._drawn:
            write("\r\x1b[K")
            self._drawn = False
