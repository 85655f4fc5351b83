"""The tasks that touch rows: they read a piece of the input, and in the end write it out."""

import os
import shutil
import zlib
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from hdbgeo.api.clustering import COLUMNS
from hdbgeo.core.levels import EARTH_RADIUS_M, STEP_M
from hdbgeo.errors import InputError
from hdbgeo.formats.columns import Kind, columns_of, kind_of
from hdbgeo.formats.read import sources
from hdbgeo.formats.read.parquet import open_parquet
from hdbgeo.formats.read.points import Piece, Points, blaming, read_piece
from hdbgeo.formats.read.skipped import Tally
from hdbgeo.formats.typed import Cells, classify
from hdbgeo.formats.write.arrow import GEOMETRY, native_schema
from hdbgeo.formats.write.parquet import write_parquet
from hdbgeo.formats.write.records import flat_table
from hdbgeo.native.kernel import Array
from hdbgeo.rows import points_layer, take_or_null, usable_rows
from hdbgeo.stops import rounding
from hdbgeo.tiled.context import PIECE_ROWS, Context
from hdbgeo.tiled.scratch import ANSWER, ELSEWHERE, sites_of, vectors_of
from hdbgeo.tiled.tiling import Tiling, sample_of


class Scanned(NamedTuple):
    tally: Tally
    points: int
    warnings: list[str]
    remarks: tuple[str, ...]
    schema: pa.Schema  # a column that is all empty has the null type
    groups: pa.Table | None
    sample: Array  # of sites, to plan the tiles
    rounding: Array  # some latitudes and longitudes, to notice a coarse grid


def split_inputs(inputs: tuple[str, ...], most_rows: int = PIECE_ROWS) -> list[Piece]:
    """Whole files, but for Parquet runs of row groups. Only footers are read."""
    pieces = []
    for source in map(os.path.abspath, inputs):
        for path in sources.files_of(source):
            with blaming(path):
                if not sources.is_parquet(path):
                    pieces.append(Piece(path, source))
                    continue
                with pa.OSFile(path) as file:
                    footer = open_parquet(file).metadata
            first = first_row = rows = 0
            for group in range(footer.num_row_groups):
                if rows and rows + footer.row_group(group).num_rows > most_rows:
                    pieces.append(Piece(path, source, range(first, group), first_row))
                    first, first_row, rows = group, first_row + rows, 0
                rows += footer.row_group(group).num_rows
            pieces.append(Piece(path, source, range(first, footer.num_row_groups), first_row))
    return pieces


def scan(context: Context, index: int, piece: Piece) -> Scanned:
    warnings: list[str] = []
    points, cloud, groups = usable_rows(read_piece(piece, context.reading, warnings.append))
    sites, of_row = sites_of(cloud)
    context.scratch.save(sites, "sites", index)
    context.scratch.save(of_row, "rows", index)
    context.scratch.save(np.array([_checksum(points)]), "checksum", index)
    table = flat_table(points.table, [GEOMETRY])
    schema = pa.schema(
        field.with_type(pa.null()) if _is_blank(column, kind_of(given)) else field
        for field, (given, column) in zip(native_schema(table), columns_of(table), strict=True)
    )
    degrees = np.array([rounding.sample(key)[:256] for key in cloud.keys])
    sample = sample_of(sites, context.tile_sites)
    return Scanned(
        points.tallies[0], cloud.points, warnings, points.remarks, schema, groups, sample, degrees
    )


def _checksum(points: Points) -> int:
    return zlib.crc32(points.lon.data, zlib.crc32(points.lat.data))


def _is_blank(column: pa.ChunkedArray, kind: Kind) -> bool:
    """Text without values says nothing of the column's type."""
    return kind != Kind.NATIVE and classify(column) == Cells.EMPTY


def route(context: Context, index: int, tiling: Tiling, group_of: Array) -> Array:
    """Write the piece's sites tile by tile, halos included. Returns how many each tile gets."""
    sites = context.scratch.load("sites", index)
    sites["group"] = group_of[sites["group"]]
    assert context.parameters.max_eps is not None
    halo = 2 * (context.parameters.max_eps + 2 * STEP_M) / EARTH_RADIUS_M
    reached = dict(tiling.reach(np.ascontiguousarray(vectors_of(sites)), halo))
    counts = np.zeros(tiling.count, np.int32)
    counts[list(reached)] = [len(members) for members in reached.values()]
    origin = np.concatenate([np.empty(0, np.int32), *reached.values()])
    context.scratch.save(sites[origin], "routed", index)
    context.scratch.save(origin, "origin", index)
    return counts


class Part(NamedTuple):
    """One file of the output."""

    path: str
    schema: pa.Schema


def count_noise(context: Context, index: int, sections: Array) -> int:
    answers, entries = _answers(context, index, sections)
    return int(np.count_nonzero(answers["cluster"][entries] < 0))


def write_part(context: Context, index: int, piece: Piece, sections: Array, part: Part) -> None:
    answers, entries = _answers(context, index, sections)
    columns = {name: answers[name][entries] for name in COLUMNS}
    points = read_piece(piece, context.reading, lambda _: None)
    if _checksum(points) != context.scratch.load("checksum", index)[0]:
        raise InputError(f"{piece.path} changed during the run")
    if os.path.exists(ids_path := context.scratch.path("ids")):
        ids = pa.ipc.open_file(pa.memory_map(ids_path)).read_all().column(0)
        columns["stop_id"] = take_or_null(ids, columns["cluster"])
    aside = context.scratch.aside()
    with open(aside, "wb") as file:
        write_parquet(points_layer("labeled", points, columns), file, lambda _: None, part.schema)
    shutil.move(aside, part.path)


def _answers(context: Context, index: int, sections: Array) -> tuple[Array, Array]:
    """The piece's answers, which `sections` locates in each tile's; and each row's index."""
    scratch = context.scratch
    parts = (
        scratch.load("answers", tile, part=slice(*at))
        for tile, at in enumerate(sections)
        if at[0] < at[1]
    )
    answers = np.concatenate([np.empty(0, ANSWER), *parts])
    owned = np.flatnonzero(answers["cluster"] != ELSEWHERE)
    entry_of_site = np.empty(len(owned), np.int64)
    entry_of_site[scratch.load("origin", index)[owned]] = owned
    return answers, entry_of_site[scratch.load("rows", index)]
