"""Moves rows into new parts, so that all rows with one code, such as a vehicle's, are in one."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from hdbgeo.arrays import Int32s, Int64s
from hdbgeo.log.parts import Part, Parts, joined, rows_in

# Gives a part's code for each row, and the columns that are to move.
Read = Callable[[Part], tuple[Int32s, tuple[Any, ...]]]


class Regrouped(NamedTuple):
    source: Parts
    parts: Parts
    counts: Int64s | None  # the rows from each old part to each new one; None if none had to move

    def bring_back(self, name: str) -> None:
        """Gives the old parts the columns that the new ones keep under this name."""
        if self.counts is not None:
            self.parts.map(_send_back, ((name, counts) for counts in self.counts.T))
            own = (
                (name, self.parts.name, i, _givers(self.parts, c))
                for i, c in enumerate(self.counts)
            )
            self.source.map(_take_back, own)


def regroup(source: Parts, read: Read, name: str, cuts: Int64s) -> Regrouped:
    """A new part begins at each code in `cuts`, and keeps its columns under `name`.

    Rows keep their order. A single part stays as it is.
    """
    if len(source) == 1:
        source.each(_keep, read, name)
        return Regrouped(source, source, None)
    counts = np.array(source.each(_deal, read, name, cuts))
    parts = Parts(source.crew, name, counts.sum(axis=0))
    parts.map(_collect, ((name, i, _givers(source, c)) for i, c in enumerate(counts.T)))
    source.forget(f"{name}-dealt")
    return Regrouped(source, parts, counts)


def cuts_for(sizes: Int64s, usual_rows: int) -> Int64s:
    """Where to cut a row of things with these sizes into shares of about the usual size."""
    return np.flatnonzero(np.diff((np.cumsum(sizes) - sizes) // usual_rows)) + 1


def source_rows(part: Part, rows: Int64s) -> Int64s:
    """Which rows these of a regrouped part were, counted through all the old parts."""
    origin = part["origin"]
    return rows if origin is None else origin[rows]


def _givers(parts: Parts, counts: Int64s) -> list[Part]:
    """There is always one, since even its lack of rows has their types."""
    return [parts[index] for index in np.flatnonzero(counts).tolist() or [0]]


def _keep(part: Part, read: Read, name: str) -> None:
    part[name], part["origin"] = read(part)[1], None


def _deal(part: Part, read: Read, name: str, cuts: Int64s) -> Int64s:
    codes, columns = read(part)
    target = cuts.searchsorted(codes, "right").astype(np.min_scalar_type(len(cuts)))
    order, counts = np.argsort(target, kind="stable"), np.bincount(target, None, len(cuts) + 1)
    shares = np.split(order, np.cumsum(counts)[:-1])
    dealt = [(rows + part.first_row, rows_in(columns, rows)) for rows in shares]
    part.shelf.put(part.key(f"{name}-dealt"), dealt)
    part[f"{name}-order"] = order
    return counts


def _collect(part: Part, name: str, index: int, givers: list[Part]) -> None:
    shares = [part.shelf.get(giver.key(f"{name}-dealt"), index) for giver in givers]
    part["origin"] = np.concatenate([rows for rows, _ in shares])
    part[name] = joined([columns for _, columns in shares])


def _send_back(part: Part, name: str, counts: Int64s) -> None:
    columns, ends = part[name], np.cumsum(counts)
    shares = [rows_in(columns, slice(*span)) for span in zip(ends - counts, ends, strict=True)]
    part.shelf.put(part.key(f"{name}-returned"), shares)


def _take_back(part: Part, name: str, regrouping: str, index: int, givers: list[Part]) -> None:
    shares = [part.shelf.get(giver.key(f"{name}-returned"), index) for giver in givers]
    order = part[f"{regrouping}-order"]
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    part[name] = rows_in(joined(shares), place)
