"""Which rows of a delimited file may have their cells in the wrong columns."""

import numpy as np
import pyarrow as pa

from hdbgeo.arrays import Bools, Floats, Int32s
from hdbgeo.positions.records import OVERFULL
from hdbgeo.tables.columns import columns_of
from hdbgeo.tables.numbers import read_numbers

_MOST_SHIFT = 8  # cells


def shifted_rows(table: pa.Table, surplus: Int32s, last: int, is_numbered: bool) -> Bools:
    """`last` is the last column of the position, and `is_numbered` that the user gave it so.

    Many programs leave out the empty cells at a row's end, so a short row is not wrong as such.
    But if it lacks an earlier cell, then the last column of the position holds a neighbour's
    value. The row is trusted only if the whole rows show that its value is no neighbour's.
    """
    shifted, is_whole = surplus == OVERFULL, surplus == 0
    if not is_whole.any():
        return shifted if is_numbered else ~is_whole
    columns = columns_of(table)
    own = read_numbers(columns[last])[0]
    usual = own[is_whole & np.isfinite(own) & (own != 0)]
    for distance in np.unique(surplus[~is_whole & ~shifted].clip(-_MOST_SHIFT, _MOST_SHIFT)):
        rows = surplus.clip(-_MOST_SHIFT, _MOST_SHIFT) == distance
        if distance < 0:
            neighbours = columns[last + 1 : last + 1 - distance]
        else:
            neighbours = columns[max(last - distance, 0) : last]
        for neighbour in neighbours:
            cells = neighbour._replace(values=neighbour.values.filter(is_whole))
            theirs, blank = read_numbers(cells)
            theirs = theirs[np.isfinite(theirs)]
            to_own, to_theirs = _gaps(own[rows], usual), _gaps(own[rows], theirs)
            if distance > 0:  # its spare cells are empty, which is seldom a sign of anything
                shifted[rows] |= to_theirs < np.minimum(to_own, 1)
            elif len(theirs):
                are_alike = (_gaps(theirs, usual) <= 1).mean() >= 0.1
                shifted[rows] |= are_alike | (to_own > np.minimum(to_theirs, 1))
            elif blank.all():  # so nothing shows what its values look like
                shifted[rows] |= to_own > 1
    return shifted & ~(np.isnan(own) & (surplus != OVERFULL))


def _gaps(values: Floats, usual: Floats) -> Floats:
    """To the nearest usual value, in quarters of a degree or half percents of a large number."""
    usual = np.sort(np.concatenate([usual, [-np.inf, np.inf]]))
    above = np.searchsorted(usual, values).clip(1, len(usual) - 1)
    with np.errstate(invalid="ignore"):
        gap = np.minimum(usual[above] - values, values - usual[above - 1])
    return gap / np.maximum(0.25, np.abs(values) / 200)
