"""Columns that come with Arrow types of their own, from Parquet, GDAL or a data frame."""

from typing import Any

import numpy as np
import pyarrow as pa

from hdbgeo.tables.columns import Column, Kind, field_of
from hdbgeo.tables.json_values import json_in


def column_from(name: str, values: Any) -> Column:
    """From a list, an array or a series. Values that no one type holds become text."""
    try:
        is_arrow = isinstance(values, pa.Array | pa.ChunkedArray)
        array = values if is_arrow else pa.array(values, from_pandas=_may_have_gaps(values))
        if "pandas." in str(array.type):  # intervals and periods mean nothing to Arrow
            raise TypeError
    except (pa.ArrowException, TypeError, ValueError, OverflowError):
        array = pa.array(
            [None if _is_missing(v) else str(v).encode(errors="replace") for v in values],
            pa.large_string(),
        )
    return native_column(name, pa.chunked_array(getattr(array, "chunks", [array]), array.type))


def _may_have_gaps(values: Any) -> bool:
    """Arrow takes long to find that floats have no NaN."""
    is_floats = isinstance(getattr(values, "dtype", None), np.dtype) and values.dtype.kind == "f"
    return not is_floats or bool(np.isnan(values).any())


def _is_missing(value: Any) -> bool:
    return value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>", "NaT"))


def native_column(name: str, values: pa.ChunkedArray) -> Column:
    """In a type that Arrow's functions take, and with JSON marked as such."""
    if isinstance(values.type, pa.JsonType):
        storage = [chunk.storage.cast(pa.string()) for chunk in values.chunks]
        text = Column(pa.field(name, pa.string()), pa.chunked_array(storage, pa.string()))
        checked = json_in(text)
        is_json = checked.null_count == values.null_count
        return Column(field_of(name, Kind.JSON), checked) if is_json else text
    kind = _without_views(values.type)
    return Column(pa.field(name, kind), values if kind == values.type else values.cast(kind))


def _without_views(kind: pa.DataType) -> pa.DataType:
    """Polars keeps text as views, for which most of Arrow's functions have no code."""
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(_without_views(field.type)) for field in kind])
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        make = pa.list_ if pa.types.is_list(kind) else pa.large_list
        return make(kind.value_field.with_type(_without_views(kind.value_type)))
    if pa.types.is_dictionary(kind):
        return pa.dictionary(kind.index_type, _without_views(kind.value_type), kind.ordered)
    views = {"string_view": pa.large_string(), "binary_view": pa.large_binary()}
    return views.get(str(kind), kind)
