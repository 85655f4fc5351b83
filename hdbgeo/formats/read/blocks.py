"""Parses the rows of a delimited file, block by block on threads. Every cell is read as text."""

import csv
import re
from itertools import chain, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from hdbgeo.arrays import Int32s, Int64s
from hdbgeo.errors import InputError
from hdbgeo.formats.read.header import Header
from hdbgeo.native.threads import parallel
from hdbgeo.positions.records import OVERFULL
from hdbgeo.tables.columns import MOST_RECORD_BYTES

BLOCK_BYTES = 1 << 21
_LINE_END = re.compile(rb"[\r\n]+|\Z")
Block = tuple[pa.Table, Int32s]  # some rows, and each one's surplus of cells


def parse_rows(data: bytes, stop: int, header: Header, multiline: Int64s) -> list[Block]:
    """The rows from the header to the byte `stop`."""
    buffer = pa.py_buffer(data)
    spans = list(pairwise(_cuts(data, header.body, stop, multiline)))
    return parallel(lambda span: parse_block(buffer[span[0] : span[1]], header), spans)


def _cuts(data: bytes, start: int, stop: int, multiline: Int64s) -> list[int]:
    """Only between rows. Arrow's own cuts can fall within a quoted CRLF, and lose the LF."""
    cuts = [start]
    while cuts[-1] < stop or len(cuts) == 1:
        aim = cut = min(cuts[-1] + BLOCK_BYTES, stop)
        while cut < stop:
            cut = next(_LINE_END.finditer(data, cut, stop)).end()
            cell = np.searchsorted(multiline[:, 0], cut) - 1
            if cell < 0 or multiline[cell, 1] < cut:
                break
            cut = int(multiline[cell, 1])
        if cut - cuts[-1] > MOST_RECORD_BYTES < cut - data.rfind(b"\n", 0, aim):
            raise InputError(f"a row is over the limit of {MOST_RECORD_BYTES >> 20} MiB")
        cuts.append(cut)
    return cuts


def parse_block(block: pa.Buffer, header: Header) -> Block:
    """A short row is padded with nulls. What a long one has too much is kept in its last cell."""
    names = [str(index) for index in range(len(header.names) + header.spare)]
    ragged: list[pyarrow.csv.InvalidRow] = []

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged.append(row)
        return "skip"

    table = pa.schema((name, pa.string()) for name in names).empty_table()
    if block.size:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(block),
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=block.size + 1, column_names=names
            ),
            pyarrow.csv.ParseOptions(
                delimiter=header.separator, newlines_in_values=True, invalid_row_handler=set_aside
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, pa.string())
            ),
        )
    surplus = np.zeros(table.num_rows, np.int32)
    if ragged:
        table, surplus = _with_ragged(table, ragged, header.separator)
    return _without_spare(table, surplus, header)


def _with_ragged(table: pa.Table, ragged: list[pyarrow.csv.InvalidRow], separator: str) -> Block:
    """Put the rows of another width back in their places."""
    width, total = table.num_columns, table.num_rows + len(ragged)
    surplus, is_blank = np.zeros(total, np.int32), np.zeros(total, bool)
    places = np.array([row.number - 1 for row in ragged])
    rows = list(csv.reader((row.text for row in ragged), delimiter=separator))
    lengths = np.array(list(map(len, rows)))
    surplus[places] = lengths - width
    is_blank[places] = [row.text.isspace() for row in ragged]
    for index in np.flatnonzero(lengths > width):
        cells = rows[index]
        if any(cell.strip() for cell in cells[width:]):
            surplus[places[index]] = OVERFULL
            cells[width - 1] = separator.join(cells[width - 1 :])
    flat, starts = pa.array(chain.from_iterable(rows), pa.string()), np.cumsum(lengths) - lengths
    columns = [flat.take(pa.array(starts + at, mask=lengths <= at)) for at in range(width)]
    is_ragged = np.zeros(total, bool)
    is_ragged[places] = True
    source = np.where(is_ragged, table.num_rows + np.cumsum(is_ragged), np.cumsum(~is_ragged)) - 1
    both = pa.concat_tables([table, pa.table(columns, table.column_names)])
    return both.take(source[~is_blank]), surplus[~is_blank]


def _without_spare(table: pa.Table, surplus: Int32s, header: Header) -> Block:
    """Some programs end every row, but not the header, with a separator."""
    if not header.spare:
        return table, surplus
    width = len(header.names)
    last, *spare = table.columns[width - 1 :]
    rest = pc.binary_join_element_wise(*(cells.fill_null("") for cells in spare), "")
    is_overfull = pc.not_equal(pc.utf8_trim_whitespace(rest), "").to_numpy()
    if is_overfull.any():
        whole = pc.binary_join_element_wise(last, *spare, header.separator, null_handling="replace")
        last, surplus[is_overfull] = pc.if_else(is_overfull, whole, last), OVERFULL
    return table.select(range(width)).set_column(width - 1, str(width - 1), last), surplus
