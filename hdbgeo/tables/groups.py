"""Which rows belong together, by the value of a column."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdbgeo.arrays import Int32s
from hdbgeo.tables.columns import Column, whole
from hdbgeo.tables.text import text_of


class Groups(NamedTuple):
    """Groups are numbered in the order of their names."""

    of_row: Int32s
    values: Column  # each group's value, as its first row has it


def group_rows(column: Column) -> Groups:
    """Values with the same name are one group."""
    is_plain = pa.types.is_integer(column.field.type) or column.field.type == pa.string()
    spelled = column if is_plain else Column(pa.field("", pa.string()), text_of(column))
    coded = whole(spelled.values.dictionary_encode("encode"))
    distinct = Column(spelled.field, pa.chunked_array([coded.dictionary]))
    names = whole(group_names(distinct, pa.types.is_floating(column.field.type)))
    number = pc.rank(names, tiebreaker="dense").to_numpy().astype(np.int32) - 1
    of_row = number[coded.indices.to_numpy()]
    first_row = np.full(number.max(initial=-1) + 1, len(of_row))
    np.minimum.at(first_row, of_row, np.arange(len(of_row)))
    return Groups(of_row, Column(column.field, column.values.take(first_row)))


def group_names(column: Column, has_nan: bool = False) -> pa.ChunkedArray:
    """A value's text. Missing is empty, and 1.0 is 1: a column with gaps often turns to floats."""
    text = text_of(column).fill_null("")
    if has_nan or pa.types.is_floating(column.field.type):
        text = pc.if_else(pc.equal(text, "nan"), "", text)
    return pc.replace_substring_regex(text, r"^(?:-(0)|(-?[0-9]+))\.0$", r"\1\2")
