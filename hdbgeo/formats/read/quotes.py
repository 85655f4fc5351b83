"""Quotes that open a cell and never close it properly.

A CSV parser would take all up to the next quote into that cell, rows and all, without a word.
"""

import csv
import io
import re

import numpy as np

from hdbgeo.arrays import Bytes, Int64s
from hdbgeo.errors import InputError, Warn
from hdbgeo.formats.read.header import Header
from hdbgeo.native.kernel import inline, kernel
from hdbgeo.tables.scanning import find_byte, find_line_end, line_at
from hdbgeo.wording import counted

_QUOTE, _SPACE, _CR, _LF = b'" \r\n'
_STRAY = -1
_BATCH = 1 << 14
_FRACTION = re.compile(r"[0-9][.,][0-9]{2}")
_BACKSLASH_QUOTE = re.compile(rb'(?<!\\)((?:\\\\)*)\\"')
_REST_OF_LINE = re.compile(rb"[^\r\n]*")


def mend_quotes(
    data: bytes, header: Header, multiline: str | None, warn: Warn
) -> tuple[bytes, Int64s]:
    """Makes stray quotes part of their cells' text.

    Also returns where each cell of several lines opens and closes, as rows of two.
    """
    found = unusual_cells(data, header, multiline != "no")
    strays = found[found[:, 1] == _STRAY, 0].tolist()
    if strays and b'\\"' in data:  # Spark and MySQL put a backslash before a quote within a cell
        doubled = data[: header.body] + _BACKSLASH_QUOTE.sub(rb'\1""', data[header.body :])
        others = unusual_cells(doubled, header, multiline != "no")
        if (others[:, 1] != _STRAY).all():
            data, found, strays = doubled, others, []
    if strays:
        if not re.compile(rb'["\r\n]').search(data, strays[-1] + 1):
            raise InputError(
                f"line {line_at(data, len(data))}: the file ends within quotes. It is truncated"
            )
        warn(
            f"{counted(len(strays), 'quote')} at the start of a cell did not close it, and stayed "
            f"in its text. The first is in line {line_at(data, strays[0])}"
        )
        data = _escaped(data, strays, header.separator)
        found = unusual_cells(data, header, True)
    if multiline is None:
        for opening, closing, _ in found[found[:, 2] >= len(header.names) - 1].tolist():
            _refuse_rows_within(data, opening, closing, header)
    return data, found[:, :2]


def _escaped(data: bytes, strays: list[int], separator: str) -> bytes:
    cell = re.compile(rb"[^\r\n%s]*" % re.escape(separator.encode()))
    pieces, done = [], 0
    for opening in strays:
        text = next(cell.finditer(data, opening))[0]
        pieces += [data[done:opening], b'"', text.replace(b'"', b'""'), b'"']
        done = opening + len(text)
    return b"".join([*pieces, data[done:]])


def _refuse_rows_within(data: bytes, opening: int, closing: int, header: Header) -> None:
    """Two stray quotes, some rows apart, look like one cell of several lines."""
    end = next(_REST_OF_LINE.finditer(data, closing)).end()
    lines = io.StringIO(data[opening:end].decode(), newline="")
    _, *rows = csv.reader(lines, delimiter=header.separator, quoting=csv.QUOTE_NONE)
    for row in rows:
        if len(row) == len(header.names) and len(_FRACTION.findall(" ".join(row))) >= 2:
            raise InputError(
                f"the quotes in lines {line_at(data, opening)} and {line_at(data, closing)} "
                "enclose what looks like rows. If they are stray quotes, pass --multiline no; "
                "if it is one cell, --multiline yes"
            )


def unusual_cells(data: bytes, header: Header, multiline: bool) -> Int64s:
    """Rows of: where a quote opens; where it closes, or `_STRAY`; the separators in between."""
    text, at = np.frombuffer(data, np.int8), header.body
    batches = [np.empty((0, 3), np.int64)]
    while at < len(data):
        found = np.full((_BATCH, 3), -1)
        at = _scan(text, header.body, at, ord(header.separator), multiline, found)
        batches.append(found[found[:, 0] >= 0])
    return np.concatenate(batches)


@kernel
def _scan(data: Bytes, body: int, at: int, separator: int, multiline: bool, found: Int64s) -> int:
    """Notes stray quotes and cells of several lines, until `found` is full. Returns its place."""
    count, line_end = 0, -1
    opening = find_byte(data, at, _QUOTE)
    while opening < len(data) and count < len(found):
        after = opening + 1
        if opening == body or _ends_cell(data[opening - 1], separator):
            closing = _closing_quote(data, opening, separator)
            if line_end < opening:
                line_end = find_line_end(data, opening)
            if closing == _STRAY or (closing > line_end and not multiline):
                found[count, 0], found[count, 1], found[count, 2] = opening, _STRAY, 0
                count += 1
            else:
                after = closing + 1
                if closing > line_end:
                    found[count, 0], found[count, 1], found[count, 2] = opening, closing, 0
                    for index in range(opening, closing):
                        found[count, 2] += data[index] == separator
                    count += 1
        opening = find_byte(data, after, _QUOTE)
    return opening


@inline
def _closing_quote(data: Bytes, opening: int, separator: int) -> int:
    closing = find_byte(data, opening + 1, _QUOTE)
    while closing + 1 < len(data) and data[closing + 1] == _QUOTE:
        closing = find_byte(data, closing + 2, _QUOTE)
    after = closing + 1
    while after < len(data) and data[after] == _SPACE != separator:
        after += 1
    if after > len(data) or (after < len(data) and not _ends_cell(data[after], separator)):
        return _STRAY
    return closing


@inline
def _ends_cell(byte: int, separator: int) -> bool:
    return (byte == separator) | (byte == _LF) | (byte == _CR)
