"""The tasks that touch rows: they read a piece of the input, and in the end write it out."""

import shutil
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from hdbgeo.errors import Warn, blaming, ignore
from hdbgeo.formats.read.inputs import Piece, is_parquet, pieces_of
from hdbgeo.formats.read.parquet import open_parquet
from hdbgeo.formats.write.arrow import GEOMETRY, native_schema
from hdbgeo.formats.write.parquet import write_parquet
from hdbgeo.formats.write.records import flat_table
from hdbgeo.log.assembly import Decisions, Evidence, Provenance
from hdbgeo.log.loading import checksum_of, read_again, read_log
from hdbgeo.log.parts import Part
from hdbgeo.log.rows import rows_layer
from hdbgeo.log.spread import shelve
from hdbgeo.positions import placeholders
from hdbgeo.reading import ReadOptions
from hdbgeo.tables.columns import Column, Kind, columns_of
from hdbgeo.tables.stacking import stack
from hdbgeo.tables.typed import Cells, classify, to_type
from hdbgeo.tiled.context import PIECE_ROWS
from hdbgeo.tiled.scratch import Scratch


class Source(NamedTuple):
    """How workers read the pieces."""

    reading: ReadOptions
    scratch: Scratch
    folder: str  # the client's, from which the inputs are named
    keeps_columns: bool = True  # besides the positions, weights and groups


class Scan(NamedTuple):
    """What the client needs to know of one piece."""

    provenance: Provenance
    evidence: Evidence
    decisions: Decisions
    checksum: int
    rows: int
    ends: int
    subject: str
    has_weights: bool
    has_groups: bool
    warnings: list[str]
    schema: pa.Schema  # a column that is all empty has the null type
    beyond_floats: list[str]  # the columns with whole numbers that a float would change


def split_inputs(
    inputs: tuple[str, ...], layer: str | None, warn: Warn, most_rows: int = PIECE_ROWS
) -> list[Piece]:
    """Whole files, but for Parquet runs of row groups. Only footers are read."""
    pieces = []
    for file in pieces_of(inputs, layer, warn):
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


def scan(
    part: Part,
    source: Source,
    piece: Piece,
    decided: Decisions | None,
    models: Sequence[pa.Table] = (),
) -> Scan:
    """The part keeps the rows, with the columns that they would have below the `models`."""
    warnings: list[str] = []
    log = read_log([piece], source.reading, warnings.append, decided, source.folder)
    kept = stack([*models, log.table], ignore).slice(sum(model.num_rows for model in models))
    shelve(part, log._replace(table=kept if source.keeps_columns else pa.table({})))
    table = flat_table(log.table, [GEOMETRY])
    columns = list(zip(native_schema(table), columns_of(table), strict=True))
    census = log.evidence.census and [placeholders.total(log.evidence.census)]
    return Scan(
        log.provenance,
        log.evidence._replace(census=census),
        log.decisions,
        checksum_of(log),
        log.table.num_rows,
        len(log.ends),
        log.subject,
        log.weight is not None,
        log.group is not None,
        warnings,
        pa.schema(f.with_type(pa.null()) if _is_blank(column) else f for f, column in columns),
        [field.name for field, column in columns if _is_beyond_floats(column, field.type)],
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


class Output(NamedTuple):
    """One file of the output."""

    path: str
    schema: pa.Schema
    decisions: Decisions
    checksum: int  # of its piece, when that was first read


def write(
    part: Part,
    source: Source,
    piece: Piece,
    output: Output,
    columns: Callable[..., dict[str, pa.Array]],
    arguments: tuple[Any, ...],
) -> None:
    log = read_again([piece], source.reading, output.decisions, output.checksum, source.folder)
    layer = rows_layer("labeled", log, columns(part, *arguments))
    aside = source.scratch.aside()
    with open(aside, "wb") as file:
        write_parquet(layer, file, ignore, output.schema)
    shutil.move(aside, output.path)
