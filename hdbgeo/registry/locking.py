"""Jobs on one registry take turns."""

import contextlib
import fcntl
import os
import time
from collections.abc import Iterator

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
    while (held := _take(lock)) is None:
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
        with contextlib.suppress(OSError):
            os.remove(lock)
        os.close(held)


def _take(lock: str) -> int | None:
    try:
        held = os.open(lock, os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW, 0o666)
    except OSError as error:
        raise OutputError(f"cannot write {lock}: {error.strerror}") from None
    with contextlib.suppress(BlockingIOError, FileNotFoundError):
        fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if os.path.samestat(os.fstat(held), os.stat(lock)):  # its last holder has not removed it
            return held
    os.close(held)
    return None
