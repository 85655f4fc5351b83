"""Jobs on one registry take turns."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator

from hdbgeo import system
from hdbgeo.errors import OutputError, Warn
from hdbgeo.native.progress import announce

_PATIENCE_S, _MOST_WAIT_S, _RETRY_S = 10.0, 600.0, 0.02


@contextlib.contextmanager
def locked(path: str, warn: Warn) -> Iterator[None]:
    """The lock is on a hidden file of our own, which is there only while a job holds it.

    The registry itself gets replaced, and its folder is what people lock with `flock`.
    """
    folder, name = os.path.split(os.path.realpath(path))
    lock = os.path.join(folder, f".{name[:200]}.hdbgeo-lock")
    began, has_warned = time.monotonic(), False
    while (unlock := _take(lock)) is None:
        waited = time.monotonic() - began
        if waited > _MOST_WAIT_S:
            raise OutputError(f"another job has held {path} for {waited / 60:.0f} minutes")
        if waited > _PATIENCE_S and not has_warned:
            announce("waiting for the registry")
            warn(f"waiting for another job to finish with {path}")
            has_warned = True
        time.sleep(_RETRY_S)
    try:
        yield
    finally:
        unlock()


def _take(lock: str) -> Callable[[], None] | None:
    try:
        return system.try_lock(lock)
    except OSError as error:
        raise OutputError(f"cannot write {lock}: {error.strerror}") from None
