"""The tasks that touch rows: they read a piece of the input, and in the end write it out."""

import os
import shutil
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdbgeo.arrays import Floats, Int32s, Int64s, Records
from hdbgeo.core.levels import EARTH_RADIUS_M, STEP_M
from hdbgeo.errors import Warn, blaming, ignore
from hdbgeo.formats.read.inputs import Piece, is_parquet, pieces_of
from hdbgeo.formats.read.parquet import open_parquet
from hdbgeo.formats.write.arrow import GEOMETRY, native_schema
from hdbgeo.formats.write.parquet import write_parquet
from hdbgeo.formats.write.records import flat_table
from hdbgeo.log.assembly import Decisions, Evidence, Provenance
from hdbgeo.log.loading import checksum_of, read_again, read_log
from hdbgeo.log.rows import row_columns, rows_layer
from hdbgeo.observations import observe
from hdbgeo.pipeline import ROW_COLUMNS
from hdbgeo.positions import placeholders
from hdbgeo.registry.clusters import point_times
from hdbgeo.tables.columns import Column, Kind, columns_of
from hdbgeo.tables.typed import Cells, classify, to_type
from hdbgeo.tiled.context import PIECE_ROWS, Context
from hdbgeo.tiled.scratch import ANSWER, ELSEWHERE, POINT, sites_of, vectors_of
from hdbgeo.tiled.tiling import Tiling, sample_of


class Scan(NamedTuple):
    """What the client needs to know of one piece."""

    provenance: Provenance
    evidence: Evidence
    decisions: Decisions
    checksum: int
    points: int
    usable_rows: int
    warnings: list[str]
    schema: pa.Schema  # a column that is all empty has the null type
    beyond_floats: list[str]  # the columns with whole numbers that a float would change
    groups: Column | None
    sample: Records  # of sites, to plan the tiles
    rounding: Floats  # some latitudes and longitudes, to notice a coarse grid


def split_inputs(
    inputs: tuple[str, ...], layer: str | None, warn: Warn, most_rows: int = PIECE_ROWS
) -> list[Piece]:
    """Whole files, but for Parquet runs of row groups. Only footers are read."""
    pieces = []
    for file in pieces_of(tuple(map(os.path.abspath, inputs)), layer, warn):
        with blaming(file.path, pa.ArrowException):
            if not is_parquet(file.path):
                pieces.append(file)
                continue
            with pa.OSFile(file.path) as opened:
                footer = open_parquet(opened).metadata
        first = first_row = rows = 0
        for group in range(footer.num_row_groups):
            if rows and rows + footer.row_group(group).num_rows > most_rows:
                pieces.append(file._replace(row_groups=range(first, group), first_row=first_row))
                first, first_row, rows = group, first_row + rows, 0
            rows += footer.row_group(group).num_rows
        pieces.append(
            file._replace(row_groups=range(first, footer.num_row_groups), first_row=first_row)
        )
    return pieces


def scan(context: Context, index: int, piece: Piece, decided: Decisions | None) -> Scan:
    warnings: list[str] = []
    log = read_log([piece], context.reading, warnings.append, decided)
    cloud, _, groups = observe(log.ends, log.weight, log.group)
    sites, of_row = sites_of(cloud)
    context.scratch.save(sites, "sites", index)
    context.scratch.save(of_row, "rows", index)
    if context.timing:
        times = point_times(log, context.timing, warnings.append)
        clock = np.array(times[:2]) if times else np.full((2, cloud.rows), np.nan)
        context.scratch.save(clock, "times", index)
        context.scratch.save(
            np.ones(cloud.rows, np.int64) if cloud.weights is None else cloud.weights,
            "weights",
            index,
        )
    table = flat_table(log.table, [GEOMETRY])
    columns = list(zip(native_schema(table), columns_of(table), strict=True))
    census = log.evidence.census and [placeholders.total(log.evidence.census)]
    return Scan(
        log.provenance,
        log.evidence._replace(census=census),
        log.decisions,
        checksum_of(log),
        cloud.points,
        cloud.rows,
        warnings,
        pa.schema(f.with_type(pa.null()) if _is_blank(column) else f for f, column in columns),
        [field.name for field, column in columns if _is_beyond_floats(column, field.type)],
        groups,
        sample_of(sites, context.tile_sites),
        np.array([key[:: 1 + cloud.rows // 256] for key in cloud.keys]),
    )


def _is_blank(column: Column) -> bool:
    """Text without values says nothing of the column's type."""
    return column.kind != Kind.NATIVE and classify(column.values) == Cells.EMPTY


def _is_beyond_floats(column: Column, kind: pa.DataType) -> bool:
    if kind != pa.int64() or column.kind == Kind.CELL:  # a cell's number has up to 15 digits
        return False
    typed = (to_type(chunk, column.kind, kind) for chunk in column.values.chunks)
    extremes = pc.min_max(pa.chunked_array(typed, kind)).as_py().values()
    return any(abs(value or 0) > 2**53 for value in extremes)


def route(context: Context, index: int, tiling: Tiling, group_of: Int32s) -> Int32s:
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
    decisions: Decisions
    checksum: int  # of its piece, when that was first read
    first_point: int  # among the usable rows of all pieces


def count_noise(context: Context, index: int, sections: Int32s) -> int:
    answers, entries = _answers(context, index, sections)
    return int(np.count_nonzero(answers["cluster"][entries] < 0))


def gather_points(context: Context, index: int, sections: Int32s, group_of: Int32s) -> None:
    """Leave the piece's usable rows, with their clusters and times, for the registry."""
    scratch = context.scratch
    sites = scratch.load("sites", index)[scratch.load("rows", index)]
    points = np.empty(len(sites), POINT)
    points["lat"], points["lon"], points["group"] = (
        sites["lat"],
        sites["lon"],
        group_of[sites["group"]],
    )
    points["weight"] = scratch.load("weights", index)
    points["seconds"], points["offset"] = scratch.load("times", index)
    answers, entries = _answers(context, index, sections)
    points["cluster"] = answers["cluster"][entries]
    scratch.save(points, "points", index)


def write_part(context: Context, index: int, piece: Piece, sections: Int32s, part: Part) -> None:
    answers, entries = _answers(context, index, sections)
    columns = {name: answers[name][entries] for name in ROW_COLUMNS}
    log = read_again([piece], context.reading, part.decisions, part.checksum)
    ids = pa.ipc.open_file(pa.memory_map(context.scratch.path("ids"))).read_all()
    own = ids.slice(part.first_point, len(entries))
    results = columns | dict(zip(own.column_names, own.columns, strict=True))
    layer = rows_layer("labeled", log, row_columns(~np.isnan(log.ends[0].lat), results))
    aside = context.scratch.aside()
    with open(aside, "wb") as file:
        write_parquet(layer, file, ignore, part.schema)
    shutil.move(aside, part.path)


def _answers(context: Context, index: int, sections: Int32s) -> tuple[Records, Int64s]:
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
