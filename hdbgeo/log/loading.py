"""Reads a log from files, and reads it again."""

import os
import zlib

import pyarrow as pa

from hdbgeo.errors import InputError, Warn, ignore
from hdbgeo.formats.read.inputs import Piece, read_piece
from hdbgeo.log.assembly import Decisions, Log, assemble
from hdbgeo.positions.records import RawTable
from hdbgeo.reading import ReadOptions


def read_log(
    pieces: list[Piece],
    options: ReadOptions,
    warn: Warn,
    decided: Decisions | None = None,
    folder: str = "",
) -> Log:
    """`folder` is that from which the pieces are named, if it is not this process's own."""
    tables = [table for piece in pieces for table in _read_from(folder, piece, options, warn)]
    log = assemble(tables, options, warn, decided)
    pa.default_memory_pool().release_unused()  # what parsing needed
    return log


def _read_from(folder: str, piece: Piece, options: ReadOptions, warn: Warn) -> list[RawTable]:
    """A file keeps the name that the user gave it, which may become that of a vehicle."""
    path, source = os.path.join(folder, piece.path), os.path.join(folder, piece.source)

    def as_given(text: str) -> str:
        return text.replace(path, piece.path, 1)

    found = piece._replace(path=path, source=source)
    tables = read_piece(found, options, lambda text: warn(as_given(text)))
    return [table._replace(name=as_given(table.name)) for table in tables]


def checksum_of(log: Log) -> int:
    checksum = 0
    for end in log.ends:
        checksum = zlib.crc32(end.lon.data, zlib.crc32(end.lat.data, checksum))
    return checksum


def read_again(
    pieces: list[Piece], options: ReadOptions, decided: Decisions, checksum: int, folder: str = ""
) -> Log:
    """For rows that were too large to be held while their positions were clustered."""
    log = read_log(pieces, options, ignore, decided, folder)
    if checksum_of(log) != checksum:
        raise InputError(
            f"{pieces[0].path if len(pieces) == 1 else 'an input'} changed during the run"
        )
    return log
