"""Which rows belong together, by the value of a column."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdbgeo.arrays import Int32s
from hdbgeo.native.threads import parallel, spans
from hdbgeo.tables.columns import Column, whole
from hdbgeo.tables.text import text_of

_ROWS_PER_CHUNK = 1 << 18


class Groups(NamedTuple):
    """Groups are numbered in the order of their names."""

    of_row: Int32s
    values: Column  # each group's value, as its first row has it


def group_rows(column: Column) -> Groups:
    """Values with the same name are one group."""
    kind = column.field.type
    is_plain = pa.types.is_integer(kind) or kind in (pa.string(), pa.large_string())
    spelled = column if is_plain else Column(pa.field("", pa.string()), text_of(column))
    coded = _encoded(spelled.values)
    distinct = Column(spelled.field, pa.chunked_array([coded.dictionary]))
    names = whole(group_names(distinct, pa.types.is_floating(kind)))
    number = pc.rank(names, tiebreaker="dense").to_numpy().astype(np.int32) - 1
    of_row = number.take(coded.indices.to_numpy())
    # The dictionary is in order of first appearance, so it can stand in for the rows.
    values, group = (distinct.values, number) if is_plain else (column.values, of_row)
    first = np.full(number.max(initial=-1) + 1, len(group))
    np.minimum.at(first, group, np.arange(len(group)))
    return Groups(of_row, Column(column.field, values.take(first)))


def _encoded(values: pa.ChunkedArray) -> pa.DictionaryArray:
    """The dictionary has each value once, null too, in order of first appearance."""
    parts = [values[start:stop] for start, stop in spans(len(values), _ROWS_PER_CHUNK)] or [values]
    coded = parallel(lambda part: whole(part.dictionary_encode("encode")), parts)
    if len(coded) == 1:
        return coded[0]
    common = pa.concat_arrays(part.dictionary for part in coded).dictionary_encode("encode")
    numbers = np.split(common.indices.to_numpy(), np.cumsum([len(p.dictionary) for p in coded]))
    codes = parallel(lambda at: numbers[at].take(coded[at].indices.to_numpy()), range(len(coded)))
    return pa.DictionaryArray.from_arrays(np.concatenate(codes), common.dictionary, safe=False)


def group_names(column: Column, has_nan: bool = False) -> pa.ChunkedArray:
    """A value's text. Missing is empty, and 1.0 is 1: a column with gaps often turns to floats."""
    text = text_of(column).fill_null("")
    if has_nan or pa.types.is_floating(column.field.type):
        text = pc.if_else(pc.equal(text, "nan"), "", text)
    return pc.replace_substring_regex(text, r"^(?:-(0)|(-?[0-9]+))\.0$", r"\1\2")
