"""GeoJSON (RFC 7946), a feature a line; as a collection, or as a sequence."""

from typing import BinaryIO

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdbgeo.arrays import Bytes, Shapes
from hdbgeo.errors import Warn
from hdbgeo.formats.write.records import Layer, in_batches
from hdbgeo.native.threads import parallel
from hdbgeo.positions.records import Positions
from hdbgeo.tables.columns import Kind, columns_of, kind_of, whole
from hdbgeo.tables.floats import float_text
from hdbgeo.tables.splicing import Pieces, spliced
from hdbgeo.tables.text import joined, json_parts, note_for
from hdbgeo.tables.typed import empty_to_null, holds_numbers


def write_collection(layer: Layer, file: BinaryIO, warn: Warn) -> None:
    file.write(b'{"type":"FeatureCollection","features":[')
    _write_features(layer, file, warn, ",\n", "", skip=1)
    file.write(b"\n]}\n")


def write_sequence(layer: Layer, file: BinaryIO, warn: Warn, start: str = "") -> None:
    _write_features(layer, file, warn, start, "\n", skip=0)


def _write_features(
    layer: Layer, file: BinaryIO, warn: Warn, before: str, after: str, skip: int
) -> None:
    """`skip` bytes are left out at the very start."""
    numeric = parallel(
        lambda pair: kind_of(pair[0]) == Kind.CELL and holds_numbers(pair[1]),
        columns_of(layer.table),
    )

    def encode(batch: Layer) -> Bytes:
        members, properties = _members_and_properties(batch.table, numeric, warn)
        return spliced([
            before + '{"type":"Feature",', *members, '"geometry":', *_geometry(batch.geometry),
            ',"properties":{', *properties, "}}" + after,
        ], batch.table.num_rows)  # fmt: skip

    for text in in_batches(layer, encode):
        file.write(text[skip:].data)
        skip = 0


def _members_and_properties(
    table: pa.Table, numeric: list[bool], warn: Warn
) -> tuple[Pieces, Pieces]:
    members: Pieces = []
    properties: Pieces = []
    for index, (field, column) in enumerate(columns_of(table)):
        kind, is_last = kind_of(field), index == table.num_columns - 1
        if kind == Kind.PACKED:
            inner = pc.replace_substring_regex(whole(column), r"^(\{\s*|null$|\[\]$)|\s*\}$", "")
            inner = pc.if_else(pc.equal(inner, ""), "", joined(inner, "" if is_last else ","))
            properties.append(inner.fill_null(""))
            continue
        key = msgspec.json.encode(field.name).decode() + ":"
        if numeric[index]:
            text, quote = empty_to_null(whole(column)), ""
        else:
            text, quote = json_parts(whole(column), kind, note_for(field, warn))
        pieces: Pieces = [key, quote, text, quote, "" if is_last else ","]
        if text.null_count and kind in (Kind.JSON, Kind.MEMBER) and not is_last:
            pieces = [joined(*pieces).fill_null("")]  # a key that was absent stays so
        elif text.null_count:
            pieces[1:4] = [(joined(quote, text, quote) if quote else text).fill_null("null")]
        (members if kind == Kind.MEMBER else properties).extend(pieces)
    return members, properties


def _geometry(shapes: Positions | Shapes | None) -> Pieces:
    if shapes is None:
        return ["null"]
    if not isinstance(shapes, Positions):
        import shapely

        return [pa.array(shapely.to_geojson(shapes), pa.string())]
    lon, lat = (
        float_text(pa.array(axis, from_pandas=True), False) for axis in (shapes.lon, shapes.lat)
    )
    pieces: Pieces = ['{"type":"Point","coordinates":[', lon, ",", lat, "]}"]
    if shapes.height is not None:
        height = joined(",", float_text(pa.array(shapes.height), False))
        pieces.insert(-1, pc.if_else(np.isfinite(shapes.height), height, ""))
    return [joined(*pieces).fill_null("null")] if lat.null_count else pieces
