"""What a coordinate's column name, or the column beside it, says about its numbers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdbgeo.formats.read.position_names import words
from hdbgeo.formats.tables import text_column
from hdbgeo.native.kernel import Array

_SPELLED = {"N": "north", "S": "south", "E": "east", "W": "west"}
_SAMPLE_ROWS = 200


def in_signed_degrees(values: Array, table: pa.Table, index: int, axis: str) -> Array:
    """For names such as lat_rad, latitudeE7 or "Long (W)", and a hemisphere in the next column.

    `axis` is "NS" or "EW".
    """
    name = words(table.column_names[index])
    if {"rad", "radians"} & set(name):
        values = np.degrees(values)
    elif (
        name[-2:] in (["e", "5"], ["e", "6"], ["e", "7"])
        and np.nanmax(np.abs(values), initial=0) > 360
    ):
        values = values / 10 ** int(name[-1])
    positive, negative = (
        bool({letter.lower(), _SPELLED[letter]} & set(name[1:])) for letter in axis
    )
    if negative and not positive:
        return -np.abs(values)
    if index + 1 < table.num_columns and _holds_hemispheres(table, index + 1, axis):
        letters = pc.ascii_upper(pc.utf8_trim_whitespace(text_column(table, index + 1)))
        return np.where(pc.equal(letters, axis[1]).fill_null(False), -np.abs(values), values)
    return values


def _holds_hemispheres(table: pa.Table, index: int, axis: str) -> bool:
    """A column of E and W may also be a bus's direction, so its name must tie it to the axis."""
    name, before = words(table.column_names[index]), words(table.column_names[index - 1])
    squashed = "".join(name)
    related = squashed[:3] == "".join(before)[:3] or squashed in (axis.lower(), axis.lower()[::-1])
    if not (related or "hemi" in squashed or name[:1] == ["column"]):
        return False
    sample = text_column(table.slice(0, _SAMPLE_ROWS), index).to_pylist()
    letters = {cell.strip().upper() for cell in sample if cell} - {""}
    return bool(letters) and letters <= set(axis)
