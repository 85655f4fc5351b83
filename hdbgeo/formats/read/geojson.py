"""GeoJSON: a collection, a feature, a bare geometry, or a sequence of those."""

import re
from itertools import pairwise
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdbgeo.errors import InputError
from hdbgeo.formats.columns import (
    MOST_COLUMNS,
    MOST_DEPTH,
    MOST_RECORD_BYTES,
    Kind,
    field_of,
    table_of,
)
from hdbgeo.formats.read.json_columns import elements, members
from hdbgeo.formats.read.numbers import parse_numbers
from hdbgeo.formats.read.records import (
    Coordinates,
    Loaded,
    Problem,
    join_coordinates,
    problems_where,
)
from hdbgeo.formats.read.scanning import line_at
from hdbgeo.formats.tables import stack
from hdbgeo.native.kernel import Array
from hdbgeo.native.threads import parallel

_BATCH_BYTES = 1 << 21
_STRUCTURE = ("type", "geometry", "properties", "bbox", "crs")


class _Collection(msgspec.Struct):
    features: list[msgspec.Raw] | None = None
    crs: Any = None


def read_geojson(data: bytes) -> Loaded:
    features, crs = _features(data)
    ends = np.cumsum(np.fromiter(map(len, features), np.int64, len(features)))
    if len(ends) and (too_long := np.diff(ends, prepend=0) > MOST_RECORD_BYTES).any():
        raise InputError(
            f"feature {too_long.argmax() + 1} is over the limit of {MOST_RECORD_BYTES >> 20} MiB"
        )
    if not features:
        return Loaded(pa.table({}))
    cuts = [0, *(np.flatnonzero(np.diff(ends // _BATCH_BYTES)) + 1).tolist(), len(features)]

    def read(span: tuple[int, int]) -> tuple[pa.Table, Coordinates]:
        start, stop = span
        offsets = np.append(0, ends[start:stop] - (ends[start - 1] if start else 0)).astype(
            np.int32
        )
        # Outside strings a line end is only space, and inside them it cannot occur.
        text = b"".join(features[start:stop]).replace(b"\n", b" ").replace(b"\r", b" ")
        return _read_features(
            pa.StringArray.from_buffers(stop - start, pa.py_buffer(offsets), pa.py_buffer(text))
        )

    tables, parts = zip(*parallel(read, list(pairwise(cuts))), strict=True)
    if len({name for table in tables for name in table.column_names}) > MOST_COLUMNS:
        raise InputError(f"it has more than {MOST_COLUMNS:,} different keys")
    coordinates = join_coordinates(list(parts))
    crs = _system(crs) or coordinates.crs
    return Loaded(stack(list(tables), lambda _: None), coordinates._replace(crs=crs))


def _features(data: bytes) -> tuple[list[msgspec.Raw], Any]:
    """Checks that all of it is JSON."""
    data = data.replace(b"\x1e", b" ")  # RFC 8142 starts each text with this
    try:
        if re.match(rb"\s*+\[", data):
            return msgspec.json.decode(data, type=list[msgspec.Raw]), None
        if b"FeatureCollection" not in data:
            return msgspec.json.Decoder(msgspec.Raw).decode_lines(data), None
        texts = msgspec.json.Decoder(_Collection).decode_lines(data)
        features = texts[0].features
        if features is not None and len(texts) == 1:
            return features, texts[0].crs
        if len({str(text.crs) for text in texts}) > 1:
            raise InputError("its collections are in different coordinate systems")
        raws = msgspec.json.Decoder(msgspec.Raw).decode_lines(data)
        parts = (
            [raw] if t.features is None else t.features for raw, t in zip(raws, texts, strict=True)
        )
        return [feature for part in parts for feature in part], texts[0].crs
    except RecursionError:
        raise InputError(f"it nests values more than {MOST_DEPTH} deep") from None
    except msgspec.ValidationError as error:
        raise InputError(f"it is JSON, but not GeoJSON: {error}") from None
    except msgspec.DecodeError as error:
        place = re.search(r"byte (\d+)", str(error))
        line = line_at(data, int(place[1]) if place else len(data.rstrip()))
        at_fault = data[int(place[1]) :][:9] if place else b""
        hint = ". JSON has no NaN or Infinity: write null" * at_fault.startswith(
            (b"NaN", b"Infinity")
        )
        raise InputError(f"line {line}: {error}{hint}") from None


def _read_features(features: pa.Array) -> tuple[pa.Table, Coordinates]:
    rows, top = len(features), members(features)
    absent = pa.nulls(rows, pa.string())
    is_bare = _equals(top.get("type", absent), '"Feature"') == 0
    is_record = is_bare & np.asarray(top.get("geometry", absent).is_null())
    if not pc.all(pc.starts_with(features, "{")).as_py():
        raise InputError("it is JSON, but not GeoJSON: a feature is not an object")
    geometry, properties = top.get("geometry", absent), top.get("properties", absent)
    if is_record.any():
        # A bare geometry is its own geometry; any other plain object is its own properties.
        has_shape = np.zeros(rows, bool)
        for key in "coordinates", "geometries":
            has_shape |= np.asarray(top.get(key, absent).is_valid())
        has_shape &= np.asarray(top.get("type", absent).is_valid())
        geometry = pc.if_else(is_record & has_shape, features, geometry)
        properties = pc.if_else(is_record & ~has_shape, features, properties)
        top = {key: pc.if_else(is_record, absent, column) for key, column in top.items()}
    is_object = pc.or_(
        pc.starts_with(properties, "{"), pc.is_in(properties, pa.array(["null", "[]"]))
    )
    if pc.all(is_object).as_py() is False:
        raise InputError("it is JSON, but not GeoJSON: a feature's properties are not an object")

    columns = [(field_of(key, Kind.JSON), values) for key, values in members(properties).items()]
    columns += [
        (field_of(key, Kind.MEMBER), values)
        for key, values in top.items()
        if key not in _STRUCTURE and values.null_count < rows
    ]
    shape = members(geometry)
    systems = {
        crs for holder in (top, shape) for crs in holder.get("crs", absent).unique().to_pylist()
    }
    systems -= {None, "null"}
    if len(systems) > 1:
        raise InputError("its features are in different coordinate systems")
    crs = _system(msgspec.json.decode(systems.pop())) if systems else None
    return table_of(columns, rows), _coordinates(geometry, shape, absent)._replace(crs=crs)


def _coordinates(geometry: pa.Array, shape: dict[str, pa.Array], absent: pa.Array) -> Coordinates:
    kind, position = shape.get("type", absent), shape.get("coordinates", absent)
    is_point = _equals(kind, '"Point"')
    position = position if is_point.all() else pc.if_else(is_point, position, absent)
    axes, lengths = elements(position, 3)
    x, y, z = (parse_numbers(axis, Kind.JSON)[0] for axis in axes)
    problem = problems_where(
        (_equals(geometry.fill_null("null"), "null"), Problem.EMPTY),
        (np.asarray(kind.is_null()), Problem.UNREADABLE),
        (~is_point, Problem.NOT_A_POINT),
        (lengths == 0, Problem.EMPTY),
    )
    return Coordinates(x.copy(), y.copy(), problem, None if np.isnan(z).all() else z)


def _equals(values: pa.Array, text: str) -> Array:
    return np.asarray(pc.equal(values, text).fill_null(False))


def _system(crs: Any) -> str | None:
    """From the `crs` member of the 2008 specification. A link is never followed."""
    if not isinstance(crs, dict) or not isinstance(details := crs.get("properties"), dict):
        return None if crs is None else str(crs)
    if "code" in details:
        return f"EPSG:{details['code']}"
    return str(details.get("name", details))
