"""JSON: GeoJSON's collections and sequences, and plain objects in a list or under a key."""

import re
from functools import partial
from typing import Any

import msgspec
from msgspec import Raw

from hdbgeo.errors import InputError
from hdbgeo.formats.read.features import read_features, system_of
from hdbgeo.formats.read.nesting import find_path, rows_at, table_rows
from hdbgeo.positions.finding import survey
from hdbgeo.positions.problems import Problem
from hdbgeo.positions.records import RawTable, one_system
from hdbgeo.reading import ReadOptions
from hdbgeo.tables.columns import (
    MOST_DEPTH,
    MOST_RECORD_BYTES,
    columns_of,
    distinct_names,
    table_of,
)
from hdbgeo.tables.json_values import unpacked
from hdbgeo.tables.lookup import column_at
from hdbgeo.tables.scanning import line_at

# Python writes these, though JSON has no such values.
_NOT_FINITE = re.compile(rb'("(?:[^"\\]|\\.)*+")|NaN|-?Infinity')
_TYPES = "Feature", "Point", "GeometryCollection"  # whose members could be taken for rows
_ESRI_SYSTEM = re.compile(rb'"spatialReference"\s*:\s*\{[^{}]*"(?:latestWkid|wkid)"\s*:\s*(\d+)')


class _Typed(msgspec.Struct):
    type: Any = None


class _Collection(msgspec.Struct):
    features: list[Raw] | None = None
    crs: Any = None


def read_json(data: bytes, options: ReadOptions) -> RawTable:
    data = data.replace(b"\x1e", b" ")  # RFC 8142 starts each text with this
    try:
        texts, crs, is_collection = _texts(data)
    except RecursionError:
        raise InputError(f"it nests values more than {MOST_DEPTH} deep") from None
    except msgspec.ValidationError as error:
        raise InputError(f"it is JSON, but not GeoJSON: {error}") from None
    except msgspec.DecodeError as error:
        place = re.search(r"byte (\d+)", str(error))
        if place and re.match(rb"NaN|-?Infinity", data[int(place[1]) :][:9]):
            finite = _NOT_FINITE.sub(lambda found: found[1] or b"null", data)
            if finite != data:
                return read_json(finite, options)
        line = line_at(data, int(place[1]) if place else len(data.rstrip()))
        raise InputError(f"line {line}: {error}") from None

    is_geojson = is_collection or any(map(_is_geojson, texts[:1]))
    are_rows = partial(_are_rows, options)
    table = table_rows(texts[0], are_rows) if len(texts) == 1 and not is_geojson else None
    texts = table or texts
    path = () if is_geojson or table else find_path(texts, options.layer, are_rows)
    rows, wrappers = rows_at(texts, path) if path else (texts, None)
    raw = read_features(rows)
    if wrappers:
        columns = columns_of(unpacked(raw.table)) + columns_of(
            unpacked(read_features(wrappers).table)
        )
        names = distinct_names([column.name for column in columns])
        renamed = ((f.with_name(n), v) for n, (f, v) in zip(names, columns, strict=True))
        raw = raw._replace(table=table_of(renamed, len(rows)))
    if (options.lat or not is_geojson) and not _has_geometry(raw):  # columns must give them
        raw = raw._replace(geometry=None)
    if crs and raw.geometry:
        raw = raw._replace(geometry=raw.geometry._replace(crs=crs))
    if not path:
        return raw
    esri = _ESRI_SYSTEM.search(data)
    remark = f"rows from {'.'.join(path)!r}"
    return raw._replace(
        remarks=(remark,),
        crs=esri and f"{'ESRI' if int(esri[1]) > 32767 else 'EPSG'}:{int(esri[1])}",
    )


def _texts(data: bytes) -> tuple[list[Raw], str | None, bool]:
    """Checks that all of it is JSON. Returns its texts or their features, and their system."""
    if re.match(rb"\s*+\[", data):
        lists = msgspec.json.Decoder(list[Raw]).decode_lines(data)
        return lists[0] if len(lists) == 1 else [t for each in lists for t in each], None, False
    decode_raw = msgspec.json.Decoder(Raw).decode_lines
    if b"FeatureCollection" not in data:
        return decode_raw(data), None, False
    texts = msgspec.json.Decoder(_Collection).decode_lines(data)
    crs = one_system(sorted({system for text in texts if (system := system_of(text.crs))}))
    if len(texts) == 1 and texts[0].features is not None:
        return texts[0].features, crs, True
    parts = (
        [raw] if text.features is None else text.features
        for raw, text in zip(decode_raw(data), texts, strict=True)
    )
    is_collection = any(text.features is not None for text in texts)
    return [feature for part in parts for feature in part], crs, is_collection


def _is_geojson(text: Raw) -> bool:
    return memoryview(text)[:1] == b"{" and msgspec.json.decode(text, type=_Typed).type in _TYPES


def _are_rows(options: ReadOptions, objects: list[Raw]) -> bool:
    """Whether these have positions of their own."""
    if max(map(len, objects), default=0) > MOST_RECORD_BYTES:
        return False
    raw = read_features(objects)
    if options.lat:
        return column_at(raw.table, options.lat.split(",")[0]) is not None
    return _has_geometry(raw) or bool(survey(unpacked(raw.table)).candidates)


def _has_geometry(raw: RawTable) -> bool:
    return raw.geometry is not None and bool((raw.geometry.problem != Problem.EMPTY).any())
