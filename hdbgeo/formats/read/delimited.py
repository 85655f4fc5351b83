"""CSV and its kin. Every cell is read as text."""

import csv
import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from hdbgeo.errors import InputError
from hdbgeo.formats.columns import MOST_RECORD_BYTES, Kind, distinct_names, field_of, table_of
from hdbgeo.formats.read.header import Header, find_header
from hdbgeo.formats.read.position_names import named_pairs
from hdbgeo.formats.read.records import Loaded, ReadOptions
from hdbgeo.formats.read.scanning import find_byte, line_at
from hdbgeo.native.kernel import Array, inline, kernel
from hdbgeo.wording import counted

_QUOTE, _SPACE, _CR, _LF = b'" \r\n'
_FOOTER = re.compile(r"total|sum|gesamt|somme|count|rows|records|^\W*(end|eof)\b|^#", re.I)


def read_delimited(data: bytes, options: ReadOptions) -> Loaded:
    header = find_header(data, options)
    for pair in [] if options.lat else named_pairs(header.names):
        if header.names.count(header.names[pair.y]) > 1:
            raise InputError(
                f"two columns are called {header.names[pair.y]!r}. "
                f"Choose by position, such as --lat {pair.y + 1} --lon {pair.x + 1}"
            )
    quote = _bad_quote(np.frombuffer(data, np.int8), header.body, ord(header.separator))
    if quote >= 0:
        raise InputError(
            f"line {line_at(data, quote)}: a quote opens here, and is not closed at the end of "
            'a cell. Is the file truncated? A quote inside a cell is written as ""'
        )
    try:
        table = _parse(data, header, None)
    except pa.ArrowInvalid:
        table = _parse_ragged(data, header)

    names = distinct_names([name or f"column_{i}" for i, name in enumerate(header.names, 1)])
    columns = [
        (field_of(name, Kind.CELL), cells) for name, cells in zip(names, table.columns, strict=True)
    ]
    for name in reversed(header.names if any(header.names) else []):
        if name or pc.any(pc.not_equal(columns[-1][1], "")).as_py():
            break
        columns.pop()  # only a separator at the end of each line
    remarks = (f"{counted(header.title_lines, 'title line')} ignored",) * bool(header.title_lines)
    return Loaded(table_of(columns, table.num_rows), remarks=remarks)


@kernel
def _bad_quote(data: Array, start: int, separator: int) -> int:
    """Where the first quoted cell opens that does not end properly, or -1.

    pyarrow would take all up to the next quote into that cell, rows and all, without a word.
    """
    opening = find_byte(data, start, _QUOTE)
    while opening < len(data):
        after, before = opening + 1, data[opening - 1]
        if opening == start or _ends_cell(before, separator):
            after = find_byte(data, after, _QUOTE) + 1
            while after < len(data) and data[after] == _QUOTE:
                after = find_byte(data, after + 1, _QUOTE) + 1
            while after < len(data) and data[after] == _SPACE != separator:
                after += 1
            following = data[after] if after < len(data) else _LF
            if after > len(data) or not _ends_cell(following, separator):
                return opening
        opening = find_byte(data, after, _QUOTE)
    return -1


@inline
def _ends_cell(byte: int, separator: int) -> bool:
    return (byte == separator) | (byte == _LF) | (byte == _CR)


def _parse(data: bytes, header: Header, ragged: list[pyarrow.csv.InvalidRow] | None) -> pa.Table:
    """With a list, rows of another width go into it. Only one thread can number them."""
    names = [str(index) for index in range(len(header.names))]
    if not re.compile(rb"[^\r\n]").search(data, header.body):
        return pa.table({name: pa.array([], pa.string()) for name in names})

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        assert ragged is not None
        ragged.append(row)
        return "skip"

    careful = ragged is not None
    return pyarrow.csv.read_csv(
        pa.BufferReader(pa.py_buffer(data)[header.body :]),
        pyarrow.csv.ReadOptions(
            column_names=names,
            use_threads=not careful,
            block_size=MOST_RECORD_BYTES if careful else 1 << 21,
        ),
        pyarrow.csv.ParseOptions(
            delimiter=header.separator,
            newlines_in_values=True,
            invalid_row_handler=set_aside if careful else None,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), check_utf8=False
        ),
    )


def _parse_ragged(data: bytes, header: Header) -> pa.Table:
    """Short rows are padded with nulls, and keep their place."""
    too_long = InputError(f"a row is over the limit of {MOST_RECORD_BYTES >> 20} MiB")
    ragged: list[pyarrow.csv.InvalidRow] = []
    try:
        table = _parse(data, header, ragged)
    except pa.ArrowInvalid as error:
        raise (too_long if "straddl" in str(error) else InputError(str(error))) from None
    lengths = [len(row.text) for row in ragged]
    lengths.append(
        np.max(sum(pc.binary_length(cells).to_numpy() for cells in table.columns), initial=0)
    )
    if max(lengths) > MOST_RECORD_BYTES:
        raise too_long
    if not ragged:
        return table

    total = table.num_rows + len(ragged)
    if len(ragged) == 1 and ragged[0].number == total and table.num_rows:
        _refuse_cut_last_row(data, ragged[0], table.column(0)[-1].as_py())
    mended = [
        pa.array(cells, pa.string()) for cells in zip(*_padded(data, header, ragged), strict=True)
    ]
    is_ragged, is_blank = np.zeros((2, total), bool)
    is_ragged[[row.number - 1 for row in ragged]] = True
    is_blank[[row.number - 1 for row in ragged if not row.text.strip()]] = True
    source = np.where(is_ragged, table.num_rows + np.cumsum(is_ragged), np.cumsum(~is_ragged)) - 1
    both = pa.concat_tables([table, pa.table(mended, table.column_names)])
    return both.take(source[~is_blank])


def _padded(
    data: bytes, header: Header, ragged: list[pyarrow.csv.InvalidRow]
) -> Iterator[list[str | None]]:
    width = len(header.names)
    for row in ragged:
        cells = next(csv.reader([row.text], delimiter=header.separator))
        if any(cell.strip() for cell in cells[width:]):
            raise InputError(
                f"line {line_at(data, data.find(row.text.encode(), header.body))} has {len(cells)} "
                f"cells, but the header has {width}. A cell with {header.separator!r} in it, "
                "such as a number with a decimal comma, must be in quotes, with no space before"
            )
        yield [*cells[:width], *[None] * (width - len(cells))]


def _refuse_cut_last_row(data: bytes, row: pyarrow.csv.InvalidRow, cell_above: str) -> None:
    """The one short row, at the very end and with no line end, was cut off or is a footer."""
    unlike_above = row.text.lstrip('"-')[:1].isdigit() != cell_above.lstrip("-")[:1].isdigit()
    is_footer = unlike_above or _FOOTER.search(row.text[:200]) or not row.text.strip()
    if row.actual_columns < row.expected_columns and data[-1] not in b"\r\n" and not is_footer:
        raise InputError(
            f"line {line_at(data, len(data))}: the file ends in the middle of a row, after "
            f"{row.actual_columns} of {row.expected_columns} cells. It is truncated"
        )
