"""Reads a log from files, and reads it again."""

import zlib

import pyarrow as pa

from hdbgeo.errors import InputError, Warn, ignore
from hdbgeo.formats.read.inputs import Piece, read_piece
from hdbgeo.log.assembly import Decisions, Log, assemble
from hdbgeo.reading import ReadOptions


def read_log(
    pieces: list[Piece], options: ReadOptions, warn: Warn, decided: Decisions | None = None
) -> Log:
    tables = [table for piece in pieces for table in read_piece(piece, options, warn)]
    log = assemble(tables, options, warn, decided)
    pa.default_memory_pool().release_unused()  # what parsing needed
    return log


def checksum_of(log: Log) -> int:
    checksum = 0
    for end in log.ends:
        checksum = zlib.crc32(end.lon.data, zlib.crc32(end.lat.data, checksum))
    return checksum


def read_again(pieces: list[Piece], options: ReadOptions, decided: Decisions, checksum: int) -> Log:
    """For rows that were too large to be held while their positions were clustered."""
    log = read_log(pieces, options, ignore, decided)
    if checksum_of(log) != checksum:
        raise InputError(
            f"{pieces[0].path if len(pieces) == 1 else 'an input'} changed during the run"
        )
    return log
