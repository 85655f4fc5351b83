"""Coordinates from a column that holds whole positions: WKB, WKT, structs or pairs in text."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdbgeo.errors import InputError
from hdbgeo.formats.columns import Kind, Warn, bytes_of, text_buffers
from hdbgeo.formats.read.numbers import NUMBER, parse_numbers
from hdbgeo.formats.read.position_names import longitude_first, one_column_subject
from hdbgeo.formats.read.records import Coordinates, Problem, join_coordinates, problems_where
from hdbgeo.native.kernel import Array
from hdbgeo.native.threads import parallel

WKB_POINT = np.dtype([("order", "u1"), ("type", "<u4"), ("x", "<f8"), ("y", "<f8")])
_WKT = (
    r"(?i)^\s*(?:SRID=[0-9]+;)?(?:(?:MULTI)?(?:POINT|LINESTRING|POLYGON)|GEOMETRYCOLLECTION)"
    r"[\sZM]*(?:\(|EMPTY)"
)
_WKT_POINT = (
    rf"(?i)^\s*(?:SRID=(?P<srid>[0-9]+);)?POINT\s*(?P<axes>Z?M?)\s*\(\s*(?P<x>{NUMBER})"
    rf"\s+(?P<y>{NUMBER})(?:\s+(?P<z>{NUMBER}))?(?:\s+{NUMBER})?\s*\)\s*$"
)
_HEX_WKB = r"^0[01][0-9A-Fa-f]{40,}$"
_HALF = r"[^,;()\[\]]*[0-9][^,;()\[\]]*"
_PAIR = rf"^\s*[(\[]?(?P<first>{_HALF})[,;](?P<second>{_HALF})[)\]]?\s*$"
_DECIMAL = r"\s*[-+]?[0-9]+\.[0-9]+\s*"
_MEASURES = "M values of the geometry are not kept: the outputs hold x, y and height"


def holds_position(name: str, text: str) -> bool:
    """Whether this value is a position. A bare pair of numbers is one only under a fitting name."""
    text = text[:200]
    if re.match(_WKT, text) or re.match(rf"\s*\({_DECIMAL},{_DECIMAL}\)\s*$", text):
        return True
    is_pair = "." in text and re.match(_PAIR, text) and not re.search("[A-Za-z]{2}", text)
    return bool(is_pair or re.match(_HEX_WKB, text)) and one_column_subject(name) is not None


def from_geometry(column: pa.ChunkedArray, warn: Warn) -> Coordinates:
    """From WKB, or from GeoArrow's struct of x and y. Any other layout is not a point."""

    def read(array: pa.Array) -> Coordinates:
        array = array.storage if isinstance(array, pa.ExtensionArray) else array
        if pa.types.is_struct(array.type):
            return _from_struct(array, warn)
        if pa.types.is_nested(array.type):
            nothing = np.full(len(array), np.nan)
            present = array.is_valid().to_numpy(zero_copy_only=False)
            problem = problems_where((present, Problem.NOT_A_POINT), (~present, Problem.EMPTY))
            return Coordinates(nothing, nothing.copy(), problem)
        return _from_wkb(array.cast(pa.binary()), warn)

    return join_coordinates(parallel(read, column.chunks or [pa.array([], pa.binary())]))


def _from_struct(array: pa.Array, warn: Warn) -> Coordinates:
    axes = {
        field.name: parse_numbers(child, Kind.NATIVE)[0].copy()
        for field, child in zip(array.type, array.flatten(), strict=True)
    }
    if not {"x", "y"} <= axes.keys():
        raise InputError("its geometry is a struct without x and y")
    if "m" in axes:
        warn(_MEASURES)
    problem = problems_where((np.isnan(axes["x"]), Problem.EMPTY))
    return Coordinates(axes["x"], axes["y"], problem, axes.get("z"))


def _from_wkb(array: pa.Array, warn: Warn) -> Coordinates:
    lengths = np.diff(text_buffers(array)[0])
    present = lengths > 0
    if (lengths[present] == WKB_POINT.itemsize).all():
        points = bytes_of(array).view(WKB_POINT)
        if (points["order"] == 1).all() and (points["type"] == 1).all():
            x, y = np.full((2, len(array)), np.nan)
            x[present], y[present] = points["x"], points["y"]
            return Coordinates(x, y, problems_where((np.isnan(x), Problem.EMPTY)))
    return _through_shapely(array, warn)


def _through_shapely(array: pa.Array, warn: Warn) -> Coordinates:
    import shapely

    present = pc.binary_length(array).fill_null(0).to_numpy() > 0
    try:
        shapes = shapely.from_wkb(array.to_numpy(zero_copy_only=False), on_invalid="ignore")
    except NotImplementedError as error:
        raise InputError(f"it holds curves, not points ({error})") from None
    problem = problems_where(
        (~present | shapely.is_empty(shapes), Problem.EMPTY),
        (shapely.is_missing(shapes), Problem.UNREADABLE),
        (shapely.get_type_id(shapes) != shapely.GeometryType.POINT, Problem.NOT_A_POINT),
    )
    shapes[problem > 0] = None
    if shapely.has_m(shapes).any():
        warn(_MEASURES)
    z = shapely.get_z(shapes) if shapely.has_z(shapes).any() else None
    crs = _one_system(np.unique(shapely.get_srid(shapes)).tolist())
    return Coordinates(shapely.get_x(shapes), shapely.get_y(shapes), problem, z, crs)


def _one_system(codes: list[int]) -> str | None:
    codes = [code for code in codes if code > 0]
    if len(codes) > 1:
        raise InputError(
            f"its rows are in different coordinate systems, SRID {codes[0]} and {codes[1]}"
        )
    return f"EPSG:{codes[0]}" if codes else None


def from_text(name: str, text: pa.Array, warn: Warn) -> Coordinates:
    """From WKT, hexadecimal WKB or "(lat, lon)", whichever the first such value is."""
    text = pc.utf8_trim_whitespace(text.fill_null(""))
    filled = text.filter(pc.not_equal(text, ""))[:1000].to_pylist()
    example = next((value for value in filled if holds_position(name, value)), "")
    if re.match(_HEX_WKB, example):
        return _through_shapely(text, warn)
    empty = pc.equal(text, "").to_numpy(zero_copy_only=False)
    if re.match(_WKT, example):
        return _from_wkt(text, empty)

    order = longitude_first(name)
    if order is None and example.startswith("["):
        raise InputError(
            f"the pairs in column {name!r} may be [lat, lon] or [lon, lat]. "
            "Name the column lat_lon or lon_lat"
        )
    halves = pc.extract_regex(text, _PAIR).flatten()
    y, x = (
        parse_numbers(half, Kind.CELL, axis, name)[0].copy()
        for half, axis in zip(halves[:: -1 if order else 1], ("NS", "EW"), strict=True)
    )
    return Coordinates(x, y, problems_where((empty, Problem.EMPTY)))


def _from_wkt(text: pa.Array, empty: Array) -> Coordinates:
    srid, axes, *numbers = pc.extract_regex(text, _WKT_POINT).flatten()
    x, y, z = (parse_numbers(number, Kind.CELL)[0].copy() for number in numbers)
    z[np.asarray(pc.equal(pc.ascii_upper(axes), "M").fill_null(False))] = np.nan
    failed = np.flatnonzero(np.isnan(x))
    problem = problems_where((empty, Problem.EMPTY))
    for pattern, which in [
        (_WKT, Problem.NOT_A_POINT),
        (r"(?i)^(SRID=[0-9]+;)?POINT", Problem.UNREADABLE),
        (r"(?i)EMPTY$", Problem.EMPTY),
    ]:
        problem[failed[np.asarray(pc.match_substring_regex(text.take(failed), pattern))]] = which
    crs = _one_system([int(code[:9]) for code in pc.unique(srid).to_pylist() if code])
    return Coordinates(x, y, problem, None if np.isnan(z).all() else z, crs)
