"""The bar that a terminal shows while a job runs."""

import contextlib

_WIDTH = 24
_DELAY_S = 0.4
# Roughly where in a run each stage starts and ends.
_SHARES = {
    "reading": (0.0, 0.25),
    "stays": (0.25, 0.3),
    "sorting": (0.25, 0.3),
    "core distances": (0.3, 0.35),
    "spanning tree": (0.35, 0.5),
    "ordering": (0.35, 0.6),
    "condensing": (0.5, 0.55),
    "routing": (0.25, 0.3),
    "tiles": (0.3, 0.55),
    "merging": (0.55, 0.6),
    "placing": (0.55, 0.6),
    "writing": (0.65, 1.0),
}


def write(text: str) -> None:
    """In UTF-8. Unlike `os.write`, `open` converts that for a console of Windows."""
    with contextlib.suppress(OSError), open(2, "wb", closefd=False) as errors:  # it may be closed
        errors.write(text.encode(errors="backslashreplace"))


class ProgressBar:
    def __init__(self, is_wanted: bool) -> None:
        self._is_wanted, self._drawn_width, self._share = is_wanted, 0, 0.0

    def advance(self, stage: str, share: float) -> None:
        start, end = _SHARES.get(stage, (self._share, self._share))
        self._share = max(self._share, start + share * (end - start))

    def draw(self, stage: str, elapsed: float) -> None:
        if self._is_wanted and elapsed > _DELAY_S:
            bar = ("#" * round(self._share * _WIDTH)).ljust(_WIDTH, "-")
            line = f"[{bar}] {self._share:4.0%}  {stage}, {elapsed:.0f} s".ljust(self._drawn_width)
            write("\r" + line)
            self._drawn_width = len(line)

    def clear(self) -> None:
        """With spaces, since not every console knows escape codes."""
        if self._drawn_width:
            write("\r" + " " * self._drawn_width + "\r")
            self._drawn_width = 0

    def finish(self) -> None:
        self._is_wanted = False
        self.clear()
