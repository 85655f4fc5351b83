"""Counts the cells of a column that could not be read, part by part."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Bools, Floats


class Unread(NamedTuple):
    rows: int
    first: int  # of them, counted through all parts
    is_all: bool  # no cell could be read


def unread_among(values: Floats, is_due: Bools, first_row: int) -> Unread:
    """A value is NaN where it could not be read, which is a fault only where one is due."""
    is_missing = np.isnan(values)
    rows = np.flatnonzero(is_missing & is_due)
    return Unread(len(rows), first_row + int(rows[0]) if len(rows) else 0, bool(is_missing.all()))


def all_unread(parts: Sequence[Unread]) -> Unread:
    return Unread(
        sum(part.rows for part in parts),
        next((part.first for part in parts if part.rows), 0),
        all(part.is_all for part in parts),
    )
