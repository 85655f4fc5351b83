"""Reads inputs into one table, with a WGS 84 position for each usable row."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdbgeo.errors import InputError
from hdbgeo.formats.columns import Kind, Warn, field_of, kind_of
from hdbgeo.formats.read import sources
from hdbgeo.formats.read.position_names import named_pairs
from hdbgeo.formats.read.positions import read_positions
from hdbgeo.formats.read.records import Coordinates, Loaded, Problem, ReadOptions
from hdbgeo.formats.read.skipped import Tally, judge, tally_rows
from hdbgeo.formats.read.systems import is_position, is_projected, to_wgs84
from hdbgeo.formats.read.weights import read_weights
from hdbgeo.formats.tables import find_column, stack, stack_groups
from hdbgeo.native.kernel import Array


class Piece(NamedTuple):
    """A file, or some row groups of one."""

    path: str
    source: str  # what the user named: the file, or a folder above it
    row_groups: range | None = None
    first_row: int = 0


class Points(NamedTuple):
    table: pa.Table
    lat: Array  # NaN in unusable rows
    lon: Array
    height: Array | None
    weight: Array | None
    group: pa.Table | None  # the --by column
    tallies: list[Tally]
    remarks: tuple[str, ...]

    @property
    def usable(self) -> Array | slice:
        """Selects the usable rows."""
        return ~np.isnan(self.lat) if any(tally.skipped for tally in self.tallies) else slice(None)


def read_points(inputs: tuple[str, ...], options: ReadOptions, warn: Warn) -> Points:
    pieces = [Piece(path, source) for source in inputs for path in sources.files_of(source)]
    parts = [read_piece(piece, options, warn) for piece in pieces]
    tallies = [tally for part in parts for tally in part.tallies]
    judge(tallies, options.strict, warn)
    if len(parts) == 1:
        return parts[0]

    def joined(name: str) -> Array | None:
        arrays = [getattr(part, name) for part in parts]
        if all(array is None for array in arrays):
            return None
        return _frozen(np.concatenate([
            np.full(len(part.lat), np.nan) if array is None else array
            for part, array in zip(parts, arrays, strict=True)
        ]))  # fmt: skip

    lat, lon, height, weight = map(joined, ("lat", "lon", "height", "weight"))
    assert lat is not None and lon is not None
    remarks = tuple(dict.fromkeys(remark for part in parts for remark in part.remarks))
    table, group = stack([p.table for p in parts], warn), stack_groups([p.group for p in parts])
    return Points(table, lat, lon, height, weight, group, tallies, remarks)


@contextlib.contextmanager
def blaming(path: str) -> Iterator[None]:
    """Put the file's name before whatever goes wrong with it."""
    try:
        yield
    except MemoryError:
        raise
    except (InputError, OSError, pa.ArrowException) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{sources.display_name(path)}: {reason}") from None


def read_piece(piece: Piece, options: ReadOptions, warn: Warn) -> Points:
    with blaming(piece.path):
        loaded = sources.load(piece.path, options, warn, piece.row_groups)
        table = _with_partitions(loaded.table, piece)
        found = _coordinates(loaded, options, warn)
        found = found._replace(crs=options.crs or found.crs)
        if options.crs and is_projected(options.crs):
            _refuse_degrees(found)
        lon, lat, problem = _in_degrees(found)
        weight = group = None
        if options.weight and table.num_rows:
            weight = read_weights(table, options.weight)
            problem[(problem == Problem.NONE) & np.isnan(weight)] = Problem.WEIGHT
        if options.by and table.num_columns:
            group = table.select([find_column(table.column_names, options.by, "--by")])
    _mark_blank_rows(table, problem)
    if options.only:
        table = table.select(
            [i for i, name in enumerate(table.column_names) if name in options.only]
        )
    tally = tally_rows(sources.display_name(piece.path), problem, found, piece.first_row)
    if tally.skipped:
        lat, lon = np.where(problem, np.nan, lat), np.where(problem, np.nan, lon)
    remarks = f"positions from {found.origin}", *loaded.remarks
    return Points(table, _frozen(lat), _frozen(lon), found.z, weight, group, [tally], remarks)


def _frozen(array: Array) -> Array:
    """The clustering copies what could change under it."""
    array.flags.writeable = False
    return array


def _coordinates(loaded: Loaded, options: ReadOptions, warn: Warn) -> Coordinates:
    table, found = loaded.table, loaded.coordinates
    if not table.num_columns and not table.num_rows:
        return Coordinates(np.empty(0), np.empty(0), np.empty(0, np.uint8))
    if found and options.lat:
        warn("the positions come from --lat and --lon, so the input's own geometry is not kept")
    elif found and not ((found.problem == Problem.EMPTY).all() and named_pairs(table.column_names)):
        return found
    return read_positions(table, options, warn)


def _refuse_degrees(found: Coordinates) -> None:
    given = (found.problem == Problem.NONE) & np.isfinite(found.x + found.y)
    if (
        given.any()
        and (np.abs(found.x[given]) <= 180).all()
        and (np.abs(found.y[given]) <= 90).all()
    ):
        raise InputError(
            f"the numbers in {found.origin} look like degrees, but {found.crs} is projected. "
            "--crs says what the input is in, so leave it out"
        )


def _in_degrees(found: Coordinates) -> tuple[Array, Array, Array]:
    """Longitude, latitude, and each row's problem."""
    if found.must_be_projected and not found.crs and len(found.x):
        raise InputError(
            f"{found.origin} hold projected coordinates, but not their system. "
            "Name it, such as --crs EPSG:27700"
        )
    x, y, problem = found.x, found.y, found.problem
    lon, lat = to_wgs84(x, y, found.crs) if found.crs else (x, y)
    rows = np.flatnonzero(~is_position(lat, lon, x, y) & (problem == Problem.NONE))
    problem[rows] = np.select(
        [~(np.isfinite(x[rows]) & np.isfinite(y[rows])), (x[rows] == 0) & (y[rows] == 0)],
        [Problem.UNREADABLE, Problem.ZERO],
        Problem.OUT_OF_RANGE,
    )
    return lon, lat, problem


def _mark_blank_rows(table: pa.Table, problem: Array) -> None:
    rows = np.flatnonzero(problem == Problem.EMPTY)
    if len(rows) and table.num_columns and kind_of(table.field(0)) == Kind.CELL:
        for cells in table.take(rows).columns:
            filled = pc.not_equal(pc.utf8_trim_whitespace(cells), "").fill_null(False)
            rows[filled.to_numpy()] = -1
        problem[rows[rows >= 0]] = Problem.BLANK_ROW


def _with_partitions(table: pa.Table, piece: Piece) -> pa.Table:
    """In a partitioned folder, a column's value is in the path: day=2026-03-02/part-0.parquet."""
    for folder in Path(piece.path).relative_to(piece.source).parts[:-1]:
        name, equals, value = map(unquote, folder.partition("="))
        if equals and name not in table.column_names:
            cell = pa.scalar(None if value == "__HIVE_DEFAULT_PARTITION__" else value, pa.string())
            table = table.append_column(field_of(name, Kind.CELL), pa.repeat(cell, table.num_rows))
    return table
