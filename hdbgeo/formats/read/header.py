"""Finds where the table in a delimited file starts, its separator and its columns' names.

The header is the first row that names a position. That settles title rows and separator together.
"""

import csv
import io
import re
from collections.abc import Iterator
from itertools import accumulate, islice
from typing import NamedTuple

from hdbgeo.errors import InputError
from hdbgeo.formats.columns import MOST_COLUMNS, MOST_RECORD_BYTES
from hdbgeo.formats.read.geometries import holds_position
from hdbgeo.formats.read.numbers import looks_numeric
from hdbgeo.formats.read.position_names import Style, named_pairs
from hdbgeo.formats.read.records import ReadOptions
from hdbgeo.formats.tables import match_column

_SEPARATORS = ",;\t|"
_MOST_TITLE_LINES = 100
_HEAD_BYTES = 1 << 20
_ROWS_AHEAD = 6


class Header(NamedTuple):
    separator: str
    names: list[str]  # empty strings if there is no header
    body: int  # the byte at which the rows start
    title_lines: int


class _Reading(NamedTuple):
    """The records from some line on, as one separator splits them."""

    separator: str
    line: int
    next_line: int
    first: list[str]
    following: list[list[str]]

    @property
    def fit(self) -> tuple[bool, int]:
        widths = [len(row) for row in self.following]
        return len(self.first) > 1 and (not widths or len(self.first) in widths), len(self.first)


def find_header(data: bytes, options: ReadOptions) -> Header:
    csv.field_size_limit(MOST_RECORD_BYTES)
    head = io.StringIO(data[:_HEAD_BYTES].decode(errors="ignore"), newline="")
    lines = list(islice(head, 2 * _MOST_TITLE_LINES))
    declared = re.fullmatch(r'"?sep=([^"\r\n\x80-\U0010ffff\0])"?[,;\t|]*\s*', lines[0], re.I)
    separators = declared[1] if declared else _SEPARATORS
    seen = []
    for reading in _readings(lines, bool(declared), separators):
        seen.append(reading)
        if _names_position(reading, options) or _has_numbered_columns(reading, options):
            break
    else:  # let the search for the position's columns say what is wrong with the likeliest header
        if not seen:
            raise InputError("it has no header and no rows")
        reading = max(seen[: 10 * len(separators)], key=lambda reading: reading.fit)

    if any("\0" in name for name in reading.first):
        raise InputError(
            "it is not text, nor a format that hdbgeo reads. "
            "For UTF-16 without a byte order mark, pass --encoding utf-16-le"
        )
    if len(reading.first) > MOST_COLUMNS:
        raise InputError(f"it has more than {MOST_COLUMNS:,} columns")
    has_names = not _has_numbered_columns(reading, options) or _is_header(reading, options)
    if not has_names:  # the rows before the first fix are rows too
        width = reading.separator, len(reading.first)
        reading = next(one for one in seen if (one.separator, len(one.first)) == width)
    names = [name.strip() if has_names else "" for name in reading.first]
    starts = [0, *accumulate(len(line.encode()) for line in lines)]
    body = starts[reading.next_line if has_names else reading.line]
    titles = sum(bool(line.strip()) for line in lines[bool(declared) : reading.line])
    return Header(reading.separator, names, body, titles)


def _readings(lines: list[str], first_line: int, separators: str) -> Iterator[_Reading]:
    for line in range(first_line, min(len(lines), _MOST_TITLE_LINES + 1)):
        readings = []
        for separator in separators if lines[line].strip() else "":
            reader = csv.reader(lines[line:], delimiter=separator)
            first, end = next(reader), line + reader.line_num
            following = list(islice(filter(any, reader), _ROWS_AHEAD))
            readings.append(_Reading(separator, line, end, first, following))
        yield from sorted(readings, key=lambda reading: reading.fit, reverse=True)


def _names_position(reading: _Reading, options: ReadOptions) -> bool:
    names = [name.strip() for name in reading.first[: MOST_COLUMNS + 1]]
    if options.lat and options.lon:
        wanted = [name for name in (options.lat, options.lon) if not name.isdigit()]
        return bool(wanted) and all(match_column(names, name) is not None for name in wanted)
    rows = reading.following
    if named_pairs(names):
        # A title may mention "lat, lon" too, but then the real header follows it.
        has_values = any(map(looks_numeric, names))
        later = (row for row in rows if len(row) > len(names) or has_values)
        return not any(pair.style == Style.DEGREES for row in later for pair in named_pairs(row))
    # A title has fewer cells than a row, or is padded with empty ones.
    return any(
        name and not holds_position(name, name) and holds_position(name, cell)
        for row in rows
        if len(row) == len(names) and 2 * sum(map(bool, names)) > len(names)
        for name, cell in zip(names, row, strict=True)
    )


def _numbered(options: ReadOptions) -> list[int]:
    given = [options.lat or "", options.lon or ""]
    return (
        [int(name) - 1 for name in given]
        if all(re.fullmatch("[0-9]{1,8}", n) for n in given)
        else []
    )


def _has_numbered_columns(reading: _Reading, options: ReadOptions) -> bool:
    """Whether this row is the first of a table that has coordinates in the numbered columns."""
    columns = _numbered(options)
    if (
        not columns
        or max(columns) >= len(reading.first)
        or sum(map(bool, reading.first)) < len(set(columns))
    ):
        return False
    return (
        any(
            len(row) == len(reading.first)
            and all(_is_coordinate(row[column]) for column in columns)
            for row in [reading.first, *reading.following]
        )
        or not reading.following
    )


def _is_header(reading: _Reading, options: ReadOptions) -> bool:
    """Two cells of "NA" are a row without a position, not two names."""
    columns = set(_numbered(options))
    cells = {reading.first[column].strip() for column in columns}
    return len(cells) == len(columns) and all(cell and not _is_coordinate(cell) for cell in cells)


def _is_coordinate(cell: str) -> bool:
    return looks_numeric(cell) or holds_position("position", cell)
