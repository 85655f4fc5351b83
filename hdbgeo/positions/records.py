"""Positions before and after they are understood."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from hdbgeo.arrays import Floats, Int32s, UInt8s
from hdbgeo.errors import InputError

UNKNOWN_SYSTEM = "unknown"  # the `crs` of a file that says that it does not know
OVERFULL = np.iinfo(np.int32).max  # the `surplus` of a row with text beyond the header's end


class RawPositions(NamedTuple):
    """As the file has them. `x` and `y` mean nothing where there is a problem."""

    x: Floats
    y: Floats
    problem: UInt8s
    z: Floats | None = None  # NaN where a row has no height
    crs: Any = None  # anything that pyproj takes; None if the file does not say


class RawTable(NamedTuple):
    """What a reader returns: the rows of a file, or of a part with columns of its own."""

    table: pa.Table
    geometry: RawPositions | None = None  # which is then not in the table
    surplus: Int32s | None = None  # each row's cells less the header's, if they differ anywhere
    remarks: tuple[str, ...] = ()  # what was decided on the user's behalf
    name: str = ""  # for messages
    first_row: int = 0  # how many rows of its file come before it
    crs: str | None = None  # of positions in its columns, if the file says


class Positions(NamedTuple):
    """WGS 84, with heights in metres. A row with NaN for its latitude has none."""

    lat: Floats
    lon: Floats
    height: Floats | None = None


def join_raw(parts: list[RawPositions]) -> RawPositions:
    if len(parts) == 1:
        return parts[0]
    x, y, problem = (np.concatenate([part[index] for part in parts]) for index in range(3))
    z = join_optional([part.z for part in parts], [len(part.x) for part in parts])
    systems = list(dict.fromkeys(part.crs for part in parts if part.crs))
    return RawPositions(x, y, problem, z, one_system(systems))


def join_optional(parts: list[Floats | None], rows: list[int]) -> Floats | None:
    """NaN stands in for the parts that are missing, unless all are."""
    if all(part is None for part in parts):
        return None
    filled = (np.full(n, np.nan) if p is None else p for p, n in zip(parts, rows, strict=True))
    return np.concatenate(list(filled))


def one_system(systems: list[str]) -> str | None:
    if len(systems) > 1:
        raise InputError(
            f"its rows are in different coordinate systems, {systems[0]} and {systems[1]}"
        )
    return systems[0] if systems else None
