"""Positions from a column of geometries: WKB, WKT, GeoArrow's structs or GeoJSON."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdbgeo.arrays import Bools, Shapes
from hdbgeo.errors import InputError, Warn, ignore
from hdbgeo.native.threads import parallel
from hdbgeo.positions.problems import Problem, problems_where
from hdbgeo.positions.records import RawPositions, join_raw, one_system
from hdbgeo.tables.columns import Column, Kind, bytes_of, field_of, text_buffers
from hdbgeo.tables.json_values import elements, json_in, members
from hdbgeo.tables.lookup import is_blank
from hdbgeo.tables.numbers import NUMBER, parse_numbers
from hdbgeo.tables.text import as_json, as_text

WKB_POINT = np.dtype([("order", "u1"), ("type", "<u4"), ("x", "<f8"), ("y", "<f8")])
_WKT = (
    r"(?i)^\s*(?:SRID=[0-9]+;)?(?:(?:MULTI)?(?:POINT|LINESTRING|POLYGON)|GEOMETRYCOLLECTION)"
    r"[\sZM]*(?:\(|EMPTY)"
)
_WKT_POINT = (
    rf"(?i)^\s*(?:SRID=(?P<srid>[0-9]+);)?(?:MULTI)?POINT\s*(?P<axes>Z?M?)[\s(]+(?P<x>{NUMBER})"
    rf"\s+(?P<y>{NUMBER})(?:\s+(?P<z>{NUMBER}))?(?:\s+{NUMBER})?\s*\)[\s)]*$"
)
_HEX_WKB = r"^(\\x)?0[01][0-9A-Fa-f]{40,}$"  # Postgres puts \x before bytes
_GEOJSON = r'(?s)^\{(?=.*"type"\s*:\s*"(?:Multi)?(?:Point|LineString|Polygon)")(?=.*"coordinates")'
_MEASURES = "M values of the geometry are not kept: the outputs hold x, y and height"


def is_geometry(text: str, is_named_so: bool) -> bool:
    """Hexadecimal digits are one only under a fitting name."""
    text = text[:200]
    if re.match(_GEOJSON, text):
        return "{" not in text[1 : text.index('"coordinates"')] or '"crs"' in text
    return bool(re.match(_WKT, text) or (is_named_so and re.match(_HEX_WKB, text)))


def from_binary(column: pa.ChunkedArray, warn: Warn) -> RawPositions:
    """From WKB, or from GeoArrow's points and multipoints. Any other layout is not a point."""

    def read(array: pa.Array) -> RawPositions:
        array = array.storage if isinstance(array, pa.ExtensionArray) else array
        if pa.types.is_struct(array.type):
            return _from_struct(array, warn)
        if not pa.types.is_nested(array.type):
            return _from_wkb(array.cast(pa.binary()), warn)
        lengths = pc.list_value_length(array).fill_null(0).to_numpy()
        is_single = (lengths == 1) & pa.types.is_struct(array.type.value_type)
        problem = problems_where((lengths == 0, Problem.EMPTY), (~is_single, Problem.NOT_A_POINT))
        if not is_single.any():
            return RawPositions(np.zeros(len(array)), np.zeros(len(array)), problem)
        first = pa.array(np.cumsum(lengths) - 1, mask=~is_single)
        return _from_struct(array.flatten().take(first), warn)._replace(problem=problem)

    return _by_chunk(read, column, pa.binary())


def from_text(column: Column, example: str, warn: Warn) -> RawPositions:
    """From WKT, hexadecimal WKB or GeoJSON, whichever the example is."""
    if example.startswith("{"):
        if column.kind in (Kind.CELL, Kind.NATIVE) and not pa.types.is_nested(column.field.type):
            column = Column(field_of(column.name, Kind.JSON), json_in(column))
        shapes = column.each_chunk(lambda chunk: as_json(chunk, column.kind, ignore))
        return _by_chunk(lambda chunk: from_geojson(chunk, members(chunk)), shapes, pa.string())

    def read(array: pa.Array) -> RawPositions:
        text = pc.utf8_trim_whitespace(as_text(array, column.kind, ignore).fill_null(""))
        text = pc.if_else(is_blank(text), "", text)
        if re.match(_HEX_WKB, example):
            return _through_shapely(pc.utf8_ltrim(text, "\\x"), warn)
        return _from_wkt(text)

    return _by_chunk(read, column.values, pa.string())


def _by_chunk(
    read: Callable[[pa.Array], RawPositions], column: pa.ChunkedArray, empty: pa.DataType
) -> RawPositions:
    return join_raw(parallel(read, column.chunks or [pa.array([], empty)]))


def from_geojson(geometry: pa.Array, shape: dict[str, pa.Array]) -> RawPositions:
    """`shape` holds the members of the geometries."""
    absent = pa.nulls(len(geometry), pa.string())
    kind, position = shape.get("type", absent), shape.get("coordinates", absent)
    is_point = equals(kind, '"Point"')
    if not is_point.all():
        is_multi = equals(kind, '"MultiPoint"')
        (first,), lengths = elements(pc.if_else(is_multi, position, absent), 1)
        position = pc.if_else(is_point, position, pc.if_else(lengths == 1, first, absent))
        is_point = is_point | (is_multi & (lengths <= 1))
    axes, lengths = elements(position, 3)
    x, y, z = (parse_numbers(axis, Kind.JSON)[0] for axis in axes)
    problem = problems_where(
        (equals(geometry.fill_null("null"), "null"), Problem.EMPTY),
        (np.asarray(kind.is_null()), Problem.UNREADABLE),
        (~is_point, Problem.NOT_A_POINT),
        (lengths == 0, Problem.EMPTY),
    )
    return RawPositions(x.copy(), y.copy(), problem, None if np.isnan(z).all() else z)


def equals(values: pa.Array, text: str) -> Bools:
    return np.asarray(pc.equal(values, text).fill_null(False))


def _from_struct(array: pa.Array, warn: Warn) -> RawPositions:
    axes = {
        field.name: parse_numbers(child, Kind.NATIVE)[0].copy()
        for field, child in zip(array.type, array.flatten(), strict=True)
    }
    if not {"x", "y"} <= axes.keys():
        raise InputError("its geometry is a struct without x and y")
    if "m" in axes:
        warn(_MEASURES)
    problem = problems_where((np.isnan(axes["x"]), Problem.EMPTY))
    return RawPositions(axes["x"], axes["y"], problem, axes.get("z"))


def _from_wkb(array: pa.Array, warn: Warn) -> RawPositions:
    lengths = np.diff(text_buffers(array)[0])
    present = lengths > 0
    if (lengths[present] == WKB_POINT.itemsize).all():
        points = bytes_of(array).view(WKB_POINT)
        if (points["order"] == 1).all() and (points["type"] == 1).all():
            x, y = np.full((2, len(array)), np.nan)
            x[present], y[present] = points["x"], points["y"]
            return RawPositions(x, y, problems_where((np.isnan(x), Problem.EMPTY)))
    return _through_shapely(array, warn)


def _through_shapely(array: pa.Array, warn: Warn) -> RawPositions:
    import shapely

    present = pc.binary_length(array).fill_null(0).to_numpy() > 0
    try:
        shapes = shapely.from_wkb(array.to_numpy(zero_copy_only=False), on_invalid="ignore")
    except NotImplementedError as error:
        raise InputError(f"it holds curves, not points ({error})") from None
    found = from_shapes(shapes, warn)
    found.problem[present & shapely.is_missing(shapes)] = Problem.UNREADABLE
    return found


def from_shapes(shapes: Shapes, warn: Warn) -> RawPositions:
    import shapely

    shapes = shapes.copy()
    is_single = (shapely.get_type_id(shapes) == shapely.GeometryType.MULTIPOINT) & (
        shapely.get_num_geometries(shapes) == 1
    )
    crs = _system_of(np.unique(shapely.get_srid(shapes)).tolist())
    shapes[is_single] = shapely.get_geometry(shapes[is_single], 0)
    problem = problems_where(
        (shapely.is_missing(shapes) | shapely.is_empty(shapes), Problem.EMPTY),
        (shapely.get_type_id(shapes) != shapely.GeometryType.POINT, Problem.NOT_A_POINT),
    )
    shapes[problem > 0] = None
    if shapely.has_m(shapes).any():
        warn(_MEASURES)
    z = shapely.get_z(shapes) if shapely.has_z(shapes).any() else None
    return RawPositions(shapely.get_x(shapes), shapely.get_y(shapes), problem, z, crs)


def _system_of(codes: list[int]) -> str | None:
    return one_system([f"EPSG:{code}" for code in codes if code > 0])


def _from_wkt(text: pa.Array) -> RawPositions:
    srid, axes, *numbers = pc.extract_regex(text, _WKT_POINT).flatten()
    x, y, z = (parse_numbers(number, Kind.CELL)[0].copy() for number in numbers)
    z[np.asarray(pc.equal(pc.ascii_upper(axes), "M").fill_null(False))] = np.nan
    failed = np.flatnonzero(np.isnan(x))
    problem = problems_where((equals(text, ""), Problem.EMPTY))
    for pattern, which in [
        (_WKT, Problem.NOT_A_POINT),
        (r"(?i)^(SRID=[0-9]+;)?POINT", Problem.UNREADABLE),
        (r"(?i)EMPTY$", Problem.EMPTY),
    ]:
        problem[failed[np.asarray(pc.match_substring_regex(text.take(failed), pattern))]] = which
    crs = _system_of([int(code[:9]) for code in pc.unique(srid).to_pylist() if code])
    return RawPositions(x, y, problem, None if np.isnan(z).all() else z, crs)
