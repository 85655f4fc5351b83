"""What the readers are asked, and what they return."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from hdbgeo.native.kernel import Array


class ReadOptions(NamedTuple):
    lat: str | None = None
    lon: str | None = None
    crs: str | None = None
    encoding: str | None = None
    layer: str | None = None
    weight: str | None = None
    by: str | None = None
    strict: bool = False
    only: tuple[str, ...] | None = None  # the columns that are wanted, if not all


class Problem(IntEnum):
    """Why a row cannot be clustered."""

    NONE = 0
    EMPTY = 1
    UNREADABLE = 2
    NOT_A_POINT = 3
    OUT_OF_RANGE = 4
    ZERO = 5
    WEIGHT = 6
    BLANK_ROW = 7  # nothing in any cell, as spreadsheets leave them


class Coordinates(NamedTuple):
    """Positions as the file has them. `x` and `y` mean nothing where there is a problem."""

    x: Array
    y: Array
    problem: Array  # uint8
    z: Array | None = None  # NaN where a row has no height
    crs: Any = None  # anything that pyproj takes; None if the file does not say
    origin: str = "the geometry"  # for messages
    must_be_projected: bool = False


class Loaded(NamedTuple):
    table: pa.Table
    coordinates: Coordinates | None = None  # from a geometry, which is then not in the table
    remarks: tuple[str, ...] = ()  # what was decided on the user's behalf


def problems_where(*cases: tuple[Array, Problem]) -> Array:
    """The first case that holds for each row."""
    problem = np.zeros(len(cases[0][0]), np.uint8)
    for holds, which in reversed(cases):
        problem[holds] = which
    return problem


def join_coordinates(parts: list[Coordinates]) -> Coordinates:
    if len(parts) == 1:
        return parts[0]
    x, y, problem = (np.concatenate([part[index] for part in parts]) for index in range(3))
    z = None
    if any(part.z is not None for part in parts):
        z = np.concatenate([np.full(len(p.x), np.nan) if p.z is None else p.z for p in parts])
    crs = next((part.crs for part in parts if part.crs), None)
    return parts[0]._replace(x=x, y=y, problem=problem, z=z, crs=crs)
