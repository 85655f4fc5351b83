"""What each call from Python does around its work."""

import contextlib
import warnings
from collections.abc import Iterable, Iterator

from hdbgeo.errors import HdbgeoWarning, ParameterError, Warn
from hdbgeo.native.threads import running
from hdbgeo.parameters import check_threads

_CALLER = 4  # frames up: this generator, contextlib, the entry point, and its caller


@contextlib.contextmanager
def calling(threads: int | None) -> Iterator[Warn]:
    """Runs the block on these threads, and gives its warnings in the name of the caller's line."""
    gathered: list[str] = []
    try:
        with running(check_threads(threads)):
            yield gathered.append
    finally:
        for text in dict.fromkeys(gathered):
            warnings.warn(text, HdbgeoWarning, stacklevel=_CALLER)


def refuse_unknown(given: Iterable[str], known: Iterable[str]) -> None:
    if unknown := set(given) - set(known):
        raise ParameterError(f"there is no keyword {min(unknown)!r}")
