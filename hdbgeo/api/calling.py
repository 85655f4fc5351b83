"""What each call from Python does around its work."""

import contextlib
import warnings
from collections.abc import Iterator

from hdbgeo.errors import HdbgeoWarning, Warn
from hdbgeo.native.threads import running
from hdbgeo.parameters import check_threads


@contextlib.contextmanager
def calling(threads: int | None) -> Iterator[Warn]:
    """Runs the block on these threads, and gives its warnings in the name of the caller's line."""
    gathered: list[str] = []
    with running(check_threads(threads)):
        yield gathered.append
    for text in dict.fromkeys(gathered):
        warnings.warn(text, HdbgeoWarning, stacklevel=4)
