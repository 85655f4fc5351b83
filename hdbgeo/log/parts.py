"""Rows in parts, and the tasks that work on one part at a time.

One machine has a single part in memory, and Dask many in its scratch folder. A step that is written
as tasks, whose small results the caller puts together, serves both. A task may run twice, so it
must not overwrite what it reads.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from hdbgeo.arrays import Int64s

Result = TypeVar("Result")
Columns = TypeVar("Columns", bound=tuple[Any, ...])  # arrays of one length, or None


class Shelf(Protocol):
    """Where tasks leave lists of values for each other. A value is fetched without the others."""

    def put(self, key: str, values: Sequence[Any]) -> None: ...
    def get(self, key: str, index: int) -> Any: ...
    def drop(self, key: str) -> None: ...


class Memory:
    def __init__(self) -> None:
        self._values: dict[str, Sequence[Any]] = {}

    def put(self, key: str, values: Sequence[Any]) -> None:
        self._values[key] = values

    def get(self, key: str, index: int) -> Any:
        return self._values[key][index]

    def drop(self, key: str) -> None:
        del self._values[key]


class Part:
    """Consecutive rows. It keeps values by name."""

    def __init__(self, shelf: Shelf, name: str, first_row: int = 0) -> None:
        self.shelf, self.name, self.first_row = shelf, name, first_row

    def key(self, name: str) -> str:
        return f"{self.name}-{name}"

    def __getitem__(self, name: str) -> Any:
        return self.shelf.get(self.key(name), 0)

    def __setitem__(self, name: str, value: Any) -> None:
        self.shelf.put(self.key(name), [value])


def one_by_one(task: Callable[..., Result], arguments: Iterable[tuple[Any, ...]]) -> list[Result]:
    return [task(*these) for these in arguments]


class Crew(NamedTuple):
    """Who runs the tasks."""

    shelf: Shelf
    map: Callable[[Callable[..., Any], Iterable[tuple[Any, ...]]], list[Any]] = one_by_one
    usual_rows: int = 1_000_000  # of a part that is made by regrouping
    task_bytes: float = np.inf


class Parts:
    def __init__(self, crew: Crew, name: str, sizes: Sequence[int] | Int64s) -> None:
        self.crew, self.name = crew, name
        self.bounds: Int64s = np.cumsum([0, *sizes])
        self.rows = int(self.bounds[-1])

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, index: int) -> Part:
        return Part(self.crew.shelf, f"{self.name}{index}", int(self.bounds[index]))

    def __iter__(self) -> Iterator[Part]:
        return (self[index] for index in range(len(self)))

    def each(self, task: Callable[..., Result], *arguments: Any) -> list[Result]:
        """Calls `task(part, *arguments)` for each part."""
        return self.map(task, [arguments] * len(self))

    def map(self, task: Callable[..., Result], own: Iterable[tuple[Any, ...]]) -> list[Result]:
        """The same, where each part has arguments of its own."""
        return self.crew.map(task, ((p, *these) for p, these in zip(self, own, strict=True)))

    def owners(self, rows: Int64s) -> Int64s:
        return self.bounds.searchsorted(rows, "right") - 1

    def divide(self, rows: Int64s) -> tuple[list[Int64s], Int64s | None]:
        """Each part's share of these rows, as it counts them; and each row's place among those."""
        if len(self) == 1:
            return [rows], None
        order = np.argsort(rows, kind="stable")
        place = np.empty(len(rows), np.int64)
        place[order] = np.arange(len(rows))
        shares = np.split(rows[order], rows[order].searchsorted(self.bounds[1:-1]))
        return [share - first for share, first in zip(shares, self.bounds, strict=False)], place

    def take(self, read: Callable[[Part], Columns], rows: Int64s) -> Columns:
        """These rows of the columns that `read` gives for each part."""
        shares, place = self.divide(rows)
        found = joined(self.map(_take, ((read, share) for share in shares)))
        return found if place is None else rows_in(found, place)

    def forget(self, *names: str) -> None:
        for part in self:
            for name in names:
                part.shelf.drop(part.key(name))


def one_part(rows: int, **values: Any) -> Parts:
    parts = Parts(Crew(Memory()), "whole", [rows])
    for name, value in values.items():
        parts[0][name] = value
    return parts


def _take(part: Part, read: Callable[[Part], Columns], rows: Int64s) -> Columns:
    return rows_in(read(part), rows)


def rows_in(columns: Columns, rows: Int64s | slice) -> Columns:
    return _like(columns, (c[rows] if isinstance(c, np.ndarray) else c for c in columns))


def joined(parts: Sequence[Columns]) -> Columns:
    """End to end. A field that is no array is that of the first part."""
    if len(parts) == 1:
        return parts[0]
    fields = zip(*parts, strict=True)
    return _like(
        parts[0], (np.concatenate(f) if isinstance(f[0], np.ndarray) else f[0] for f in fields)
    )


def _like(model: Columns, fields: Iterable[Any]) -> Columns:
    make: Any = getattr(model, "_make", tuple)
    return make(fields)


def added(counts: Sequence[NDArray[Any]]) -> Int64s:
    """The sum of counts by code, where a part's end at its highest code."""
    total = np.zeros(max(map(len, counts)), np.int64)
    for some in counts:
        total[: len(some)] += some
    return total
