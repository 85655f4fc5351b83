"""Outputs are written aside, and moved into place only when all of them are complete."""

import contextlib
import errno
import fcntl
import glob
import json
import os
import shutil
import stat
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

from hdbgeo.errors import OutputError
from hdbgeo.formats.paths import check_apart, check_replaceable, is_stream, output_name

MANIFEST = "_hdbgeo.json"  # names the files that hdbgeo wrote in a folder
_SUFFIX = ".hdbgeo-tmp"


@contextlib.contextmanager
def _writing(path: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        name = output_name(path)
        raise OutputError(f"cannot write {name}: {error.strerror or error}") from None


class Staging:
    """`discard` may be called from another thread at any time."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._aside: dict[str, int] = {}  # each temporary path, and a descriptor that locks it
        self._moves: list[tuple[str, Callable[[], None]]] = []
        self._spools: list[tuple[str, BinaryIO]] = []  # what streams get after the durable file
        self._durable: str | None = None
        self._held = contextlib.ExitStack()
        self._descriptors: list[int] = []
        self.on_discard: list[Callable[[], None]] = []
        self.outputs: list[str] = []
        self.replaced: list[str] = []  # the outputs but for the registry, which is updated

    def __enter__(self) -> "Staging":
        return self

    def __exit__(self, *_: object) -> None:
        """For a caller whose process goes on."""
        self.discard()
        for descriptor in self._descriptors:
            os.close(descriptor)

    def hold(self, lock: contextlib.AbstractContextManager[None]) -> None:
        """Take a lock, and keep it until the outputs are in place."""
        self._held.enter_context(lock)

    def check(
        self,
        inputs: tuple[str, ...],
        outputs: list[str],
        *,
        folder: str | None = None,
        registry: str | None = None,
    ) -> None:
        """Refuse now what would fail, or destroy data, after the work. The last two are outputs."""
        check_apart(inputs, outputs)
        self.outputs, self.replaced = outputs, [path for path in outputs if path != registry]
        for path in outputs:
            with _writing(path):
                if path == folder:
                    _own_files(path)
                elif os.path.isdir(path) or path.endswith(os.sep):
                    raise OSError(errno.EISDIR, "it is a folder; name a file")
                if path != "-" and os.path.exists(path) and not os.access(path, os.W_OK):
                    raise OSError(errno.EACCES, os.strerror(errno.EACCES))
                if path != registry:
                    check_replaceable(path)
                if not is_stream(path):
                    _remove_abandoned(path)
                    self._release(self._reserve(path, False))

    @contextlib.contextmanager
    def file(self, path: str, durable: bool = False) -> Iterator[BinaryIO]:
        """A `durable` file is on the disk before it is moved, and is moved first.

        Readers of a pipe must not learn what that file may never hold, so their data waits for it.
        """
        with _writing(path):
            if is_stream(path):
                if path == "-" and sys.stdout is None:
                    raise OSError(errno.EBADF, "it is closed")
                with (
                    self._spool(path)
                    if self._durable and _has_reader(path)
                    else _open(path) as file
                ):
                    yield file
                return
            aside = self._reserve(path, False)
            with open(self._aside[aside], "wb", closefd=False) as file:
                yield file
            if durable:
                os.fsync(self._aside[aside])
                self._durable = path
            move = partial(os.replace, aside, os.path.realpath(path))
            self._moves.insert(0 if durable else len(self._moves), (path, move))

    def _spool(self, path: str) -> BinaryIO:
        """The writer may close what it gets."""
        folder = os.path.dirname(os.path.realpath(self._durable or path))
        self._spools.append((path, spool := tempfile.TemporaryFile(dir=folder)))  # noqa: SIM115
        return open(spool.fileno(), "wb", closefd=False)

    def scratch(self, beside: str) -> str:
        """A folder that is removed in the end."""
        with _writing(beside):
            return self._reserve(beside + ".scratch", True)

    @contextlib.contextmanager
    def folder(self, path: str) -> Iterator[str]:
        """A folder to fill, which replaces one that hdbgeo wrote."""
        with _writing(path):
            aside = self._reserve(path, True)
            yield aside
            names = sorted(os.listdir(aside))
            with open(os.path.join(aside, MANIFEST), "w") as manifest:
                json.dump({"files": names}, manifest)
            _own_files(path)
            self._moves.append((path, partial(self._swap, aside, os.path.realpath(path))))

    def commit(self) -> None:
        with self._lock:
            for path, move in self._moves:
                with _writing(path):
                    move()
            self._moves.clear()
            self._held.close()
        for path, spool in self._spools:  # without the lock: a pipe may block for any time
            with _writing(path), spool, _open(path) as file:
                spool.seek(0)
                shutil.copyfileobj(spool, file)

    def discard(self) -> None:
        """Remove whatever is still aside. The lock is kept, so nothing more can be written."""
        self._lock.acquire()
        for cleanup in self.on_discard:
            cleanup()
        for aside in list(self._aside):
            self._release(aside)
        self._held.close()

    def _reserve(self, path: str, is_folder: bool) -> str:
        target = os.path.realpath(path)
        aside = f"{_prefix(target)}{os.urandom(4).hex()}{_SUFFIX}"
        with self._lock:
            try:
                earlier = os.stat(target)
            except FileNotFoundError:
                earlier = None
            if is_folder:
                os.mkdir(aside)
            flags = os.O_RDONLY if is_folder else os.O_WRONLY | os.O_CREAT | os.O_EXCL
            held = self._aside[aside] = os.open(aside, flags, 0o600 if earlier else 0o666)
            self._descriptors.append(held)
        with contextlib.suppress(OSError):  # not every file system has locks
            fcntl.flock(held, fcntl.LOCK_EX)
        if earlier:
            for owner in (earlier.st_uid, earlier.st_gid), (-1, earlier.st_gid):
                with contextlib.suppress(OSError):
                    os.fchown(held, *owner)
            with contextlib.suppress(OSError):
                os.fchmod(held, stat.S_IMODE(earlier.st_mode))
        return aside

    def _release(self, aside: str) -> None:
        with self._lock:
            _remove(aside)
            self._aside.pop(aside)  # the descriptor stays open: another thread may be writing to it

    def _swap(self, aside: str, target: str) -> None:
        files, retired = _own_files(target), aside + "-old"
        replaces = os.path.exists(target)
        if replaces:
            os.rename(target, retired)
        try:
            os.rename(aside, target)
        except OSError:
            if replaces:
                os.rename(retired, target)
            raise
        if replaces:
            for name in files:
                os.remove(os.path.join(retired, name))
            os.rmdir(retired)


def _open(stream: str) -> BinaryIO:
    return open(1, "wb", closefd=False) if stream == "-" else open(stream, "ab")


def _has_reader(stream: str) -> bool:
    """A device such as /dev/null has none."""
    return stream in ("-", "/dev/stdout") or not stat.S_ISCHR(os.stat(stream).st_mode)


def _prefix(target: str) -> str:
    folder, name = os.path.split(target)
    return os.path.join(folder, f".{name[:50]}.")


def _remove(aside: str) -> None:
    with contextlib.suppress(OSError):
        if os.path.isdir(aside):
            # Under a new name, tasks that are still running can add nothing to it.
            gone = aside.removesuffix(_SUFFIX) + "x" + _SUFFIX
            os.rename(aside, gone)
            shutil.rmtree(gone)
        else:
            os.remove(aside)


def _remove_abandoned(path: str) -> None:
    """What a killed run left aside. A live run holds a lock on its own."""
    prefix = _prefix(os.path.realpath(path))[:-1]
    for aside in glob.glob(f"{glob.escape(prefix)}.*{_SUFFIX}"):
        with contextlib.suppress(OSError):
            held = os.open(aside, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
            try:
                fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
                if os.fstat(held).st_size:  # an empty one may be so new that it is not yet locked
                    _remove(aside)
            finally:
                os.close(held)


def _own_files(folder: str) -> list[str]:
    """The files in an earlier output. Raises if anything else is there."""
    present = os.listdir(folder) if os.path.exists(folder) else []
    own = set()
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        own = {MANIFEST, *json.loads(Path(folder, MANIFEST).read_bytes())["files"]}
    if foreign := set(present) - own:
        raise OSError(errno.ENOTEMPTY, f"it holds {min(foreign)!r}, which hdbgeo did not write")
    return present
