"""Linux and macOS. `windows.py` has the same names."""

import sys

assert sys.platform != "win32"

import contextlib
import fcntl
import os
import re
import resource
import signal
import stat
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

_Result = TypeVar("_Result")


def peak_bytes() -> int:
    if sys.platform == "linux" and (status := Path("/proc/self/status")).exists():
        # On Linux, getrusage would count the peak of the process that started this one.
        found = re.search(rb"VmHWM:\s*(\d+)", status.read_bytes())
        return 1024 * int(found[1]) if found else 0
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def is_address_space_limited() -> bool:
    return resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY


def on_stop(leave: Callable[[int], object]) -> None:
    """Call this with the exit status when the user or the system asks the process to end."""
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda number, _: leave(128 + number))


def names_a_device(path: str) -> bool:
    return os.path.abspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/"))


def is_closed_pipe(error: OSError) -> bool:
    """For an error in writing to a stream."""
    return isinstance(error, BrokenPipeError)


def patiently(action: Callable[[], _Result]) -> _Result:
    """Do something to a file that another program may have open for a moment."""
    return action()


def check_movable_to(path: str) -> None:
    """Raise if this name is impossible, or held by another program. Here, neither can be."""


def create_held(path: str, is_folder: bool, like: str) -> int:
    """A descriptor that marks a new file or folder as in use, yet lets it be moved or removed.

    If `like` exists, the same people have access to the new one.
    """
    try:
        earlier = os.stat(like)
    except FileNotFoundError:
        earlier = None
    if is_folder:
        os.mkdir(path)
    flags = os.O_RDONLY if is_folder else os.O_WRONLY | os.O_CREAT | os.O_EXCL
    held = os.open(path, flags, 0o600 if earlier else 0o666)
    with contextlib.suppress(OSError):  # not every file system has locks
        fcntl.flock(held, fcntl.LOCK_EX)
    if earlier:
        for owner in (earlier.st_uid, earlier.st_gid), (-1, earlier.st_gid):
            with contextlib.suppress(OSError):
                os.fchown(held, *owner)
        with contextlib.suppress(OSError):
            os.fchmod(held, stat.S_IMODE(earlier.st_mode))
    return held


def is_abandoned(path: str) -> bool:
    """Whether the process that called `create_held` is gone."""
    with contextlib.suppress(OSError):
        held = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        try:
            fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        finally:
            os.close(held)
    return False


def try_lock(path: str) -> Callable[[], None] | None:
    """Lock a file that is there only meanwhile. Returns what unlocks it, or None if it is taken."""
    held = os.open(path, os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW, 0o666)

    def unlock() -> None:
        with contextlib.suppress(OSError):
            os.remove(path)
        os.close(held)

    with contextlib.suppress(BlockingIOError, FileNotFoundError):
        fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if os.path.samestat(os.fstat(held), os.stat(path)):  # its last holder has not removed it
            return unlock
    os.close(held)
    return None


def c_function(name: str) -> int | None:
    """Its address in Python's own C library, where a linker might find it in another."""
    return None


def make_private_folder(folder: Path) -> bool:
    """Make it unless it is there. Returns whether no other ordinary user can write to it."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    status = folder.stat()
    return status.st_uid == os.geteuid() and not status.st_mode & 0o022
