"""Moves finished files and folders into place: all of them, or none."""

import contextlib
import errno
import json
import os
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from hdbgeo import system
from hdbgeo.errors import OutputError
from hdbgeo.formats.paths import is_stream, output_name

MANIFEST = "_hdbgeo.json"  # names the files that hdbgeo wrote in a folder
SUFFIX = ".hdbgeo-tmp"  # of what a later run may remove


class Move(NamedTuple):
    path: str  # as the user named it
    aside: str
    let_go: Callable[[], None]  # closes it, or on Windows nothing could replace it in turn


@contextlib.contextmanager
def writing(path: str, verb: str = "write") -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if is_stream(path) and system.is_closed_pipe(error):
            raise BrokenPipeError from None
        raise OutputError(f"cannot {verb} {output_name(path)}: {error.strerror or error}") from None


def check_free(path: str) -> None:
    """Raise if it cannot be replaced now."""
    if not os.path.isdir(path):
        system.check_movable_to(os.path.realpath(path))
        return
    for name in own_files(path):
        with writing(os.path.join(path, name)):
            system.check_movable_to(os.path.join(path, name))


def own_files(folder: str) -> list[str]:
    """The files in an earlier output. Raises if anything else is there."""
    present = os.listdir(folder) if os.path.exists(folder) else []
    own = set()
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        own = {MANIFEST, *json.loads(Path(folder, MANIFEST).read_bytes())["files"]}
    if foreign := set(present) - own:
        raise OSError(errno.ENOTEMPTY, f"it holds {min(foreign)!r}, which hdbgeo did not write")
    return present


def move_all(moves: list[Move]) -> None:
    """If one fails, those before it are taken back, last first."""
    for move in moves:
        with writing(move.path):
            check_free(move.path)
    undoing: list[tuple[str, Callable[[], None]]] = []
    with contextlib.ExitStack() as clearing:
        try:
            for move in moves:
                with writing(move.path):
                    for undo in _steps(move, move is moves[-1], clearing):
                        undoing.append((move.path, undo))
        except OutputError:
            for path, undo in reversed(undoing):
                with writing(path, "take back the new"):
                    undo()
            raise
        for move in moves:
            _remove_retired(move.aside + "-old")


def _steps(
    move: Move, is_last: bool, clearing: contextlib.ExitStack
) -> Iterator[Callable[[], None]]:
    """Make the move, and after each step yield what undoes it."""
    aside, target = move.aside, os.path.realpath(move.path)
    way_back = partial(_replace, target, aside)
    if os.path.isdir(aside) and os.path.exists(target):
        own_files(target)
        _replace(target, aside + "-old")
        yield partial(_replace, aside + "-old", target)
    elif os.path.exists(target) and not is_last:
        # Under a second name, not moved away: readers, and a crash, must never find it missing.
        kept = aside.removesuffix(SUFFIX) + "k" + SUFFIX
        clearing.callback(remove_aside, kept)
        try:
            os.link(target, kept)
        except OSError:  # not every file system has links
            system.patiently(lambda: shutil.copy2(target, kept))
        way_back = partial(_replace, kept, target)
    _replace(aside, target)
    move.let_go()
    yield way_back


def remove_aside(aside: str) -> None:
    with contextlib.suppress(OSError):
        if not os.path.isdir(aside):
            os.remove(aside)
            return
        # Under a new name, tasks that are still running can add nothing to it.
        with contextlib.suppress(OSError):  # on Windows, not while a file in it is open
            os.rename(aside, gone := aside.removesuffix(SUFFIX) + "x" + SUFFIX)
            aside = gone
        shutil.rmtree(aside, ignore_errors=True)


def _remove_retired(folder: str) -> None:
    """An earlier output, file by file, so that nothing goes that somebody has just put there."""
    with contextlib.suppress(OSError):
        for name in own_files(folder):
            os.remove(os.path.join(folder, name))
        os.rmdir(folder)


def _replace(source: str, target: str) -> None:
    system.patiently(lambda: os.replace(source, target))
