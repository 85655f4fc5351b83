"""Runs the tasks of a log's parts on a pool, with the scratch folder as their shelf."""

import os
import pickle
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple, Protocol

from hdbgeo.log.parts import Crew
from hdbgeo.system import patiently
from hdbgeo.tiled.scratch import Scratch

_OFFSET_BYTES = 8


class Pool(Protocol):
    task_bytes: int  # the memory that a task has when it is alone on its worker
    tasks_per_worker: int

    def map(self, task: Callable[..., Any], arguments: Iterable[tuple[Any, ...]]) -> list[Any]: ...


class Files(NamedTuple):
    """A file has its values one after the other, and then where each begins, the last first."""

    scratch: Scratch

    def put(self, key: str, values: Sequence[Any]) -> None:
        aside, offsets = self.scratch.aside(), []
        with open(aside, "wb") as file:
            for value in values:
                offsets.append(file.tell().to_bytes(_OFFSET_BYTES, "little"))
                pickle.dump(value, file, protocol=5)
            file.writelines(reversed(offsets))
        patiently(lambda: os.replace(aside, self.scratch.path(key)))

    def get(self, key: str, index: int) -> Any:
        with open(self.scratch.path(key), "rb") as file:
            file.seek(-_OFFSET_BYTES * (index + 1), os.SEEK_END)
            file.seek(int.from_bytes(file.read(_OFFSET_BYTES), "little"))
            return pickle.load(file)

    def drop(self, key: str) -> None:
        patiently(lambda: os.remove(self.scratch.path(key)))


def crew_of(pool: Pool, scratch: Scratch, usual_rows: int) -> Crew:
    shelf, task_bytes = Files(scratch), pool.task_bytes // pool.tasks_per_worker
    return Crew(shelf, partial(_map, pool, shelf), usual_rows, task_bytes)


def _map(
    pool: Pool, shelf: Files, task: Callable[..., Any], arguments: Iterable[tuple[Any, ...]]
) -> list[Any]:
    """Arguments and results go through files too, so that they never pile up in Dask."""
    call, calls = f"call-{os.urandom(8).hex()}", list(arguments)
    shelf.put(call, calls)
    keys = pool.map(_run, [(shelf, task, call, index) for index in range(len(calls))])
    results = [shelf.get(key, 0) for key in keys]
    for key in call, *keys:
        shelf.drop(key)
    return results


def _run(shelf: Files, task: Callable[..., Any], call: str, index: int) -> str:
    key = f"{call}-{index}"
    shelf.scratch.check_visible()
    shelf.put(key, [task(*shelf.get(call, index))])
    return key
