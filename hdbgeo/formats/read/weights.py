"""The --weight column."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdbgeo.errors import InputError
from hdbgeo.formats.columns import Kind, kind_of
from hdbgeo.formats.read.numbers import read_numbers
from hdbgeo.formats.tables import find_column
from hdbgeo.formats.typed import Cells, classify
from hdbgeo.native.kernel import Array
from hdbgeo.parameters import MOST_POINTS


def read_weights(table: pa.Table, name: str) -> Array:
    """NaN where a weight is not a whole number of 1 or more."""
    index = find_column(table.column_names, name, "--weight")
    if kind_of(table.field(index)) == Kind.CELL and classify(table.column(index)) > Cells.INTEGERS:
        _refuse_thousands(table, table.column(index))
    weight = read_numbers(table, index)[0]
    return np.where(
        (weight >= 1) & (weight < MOST_POINTS) & (weight == np.floor(weight)), weight, np.nan
    )


def _refuse_thousands(table: pa.Table, cells: pa.ChunkedArray) -> None:
    """A point can set off thousands only in a file with decimal commas."""
    has_commas = any(
        pc.any(pc.match_substring_regex(c, r"^-?\d+,\d+$")).as_py() for c in table[:20].columns
    )
    doubtful = cells.filter(
        pc.match_substring_regex(cells, rf"^\s*[1-9]\d?\d?[,{'.' * has_commas}]\d{{3}}\s*$")
    )
    if len(doubtful):
        raise InputError(
            f"the weight {doubtful[0].as_py()!r} may have thousands or decimals. "
            "Save the file without thousands separators"
        )
