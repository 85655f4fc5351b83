"""The --weight column."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdbgeo.arrays import Floats
from hdbgeo.observations import is_weight
from hdbgeo.tables.columns import Column, Kind, columns_of, field_of
from hdbgeo.tables.lookup import find_column, sample
from hdbgeo.tables.numbers import doubtful_mark, read_numbers
from hdbgeo.tables.text import text_of
from hdbgeo.tables.typed import Cells, classify

FIRST_ROWS = 20


def read_weights(table: pa.Table, name: str, decimal: str | None) -> Floats:
    """NaN where a weight is not a whole number of 1 or more."""
    column = find_column(table, name, "--weight")
    if pa.types.is_boolean(column.field.type):
        column = Column(pa.field(name, pa.int8()), column.values.cast(pa.int8()))
    if not decimal:
        refuse_doubtful_thousands(table, column)
    weight = read_numbers(column, decimal)[0]
    return np.where(is_weight(weight), weight, np.nan)


def refuse_doubtful_thousands(table: pa.Table, column: Column) -> None:
    """A point can set off thousands only in a file with decimal commas, as its first rows show."""
    if "string" not in str(column.field.type):
        return
    column = Column(field_of(column.name, Kind.CELL), text_of(column))
    if classify(column.values) <= Cells.INTEGERS:
        return
    cells = (cell for other in columns_of(table[:FIRST_ROWS]) for cell in sample(other))
    has_commas = any(re.fullmatch(r"-?\d+,\d+", cell) for cell in cells)
    pattern = rf"^\s*[1-9]\d?\d?[,{'.' * has_commas}]\d{{3}}\s*$"
    doubtful = column.values.filter(pc.match_substring_regex(column.values, pattern))
    if len(doubtful):
        raise doubtful_mark(column.name, doubtful[0].as_py())
