"""Numbers from columns, as people write them."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdbgeo.arrays import Bools, Floats
from hdbgeo.errors import InputError, ignore
from hdbgeo.native.threads import parallel
from hdbgeo.tables.columns import Column, Kind, bytes_of
from hdbgeo.tables.lookup import is_blank
from hdbgeo.tables.text import as_text, holds_any

NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_PADDING = " \t\r\n\u00a0\u202f\u200b'\"="  # the last three are a spreadsheet's ways to keep text
_THOUSANDS = r"(?:[ '\x{a0}\x{202f}%s][0-9]{3})+"
_GROUPED = rf"^-?[0-9]{{1,3}}(?:{_THOUSANDS % ','}\.|{_THOUSANDS % '.'},)[0-9]+$"
_MARKED_THOUSANDS = r"^\D*[0-9]{1,3}(?:[%s][0-9]{2,3})*[%s][0-9]{3}(?:\D|$)"

# Reads cells that are no plain numbers; NaN where it cannot either.
Notation = Callable[[pa.Array], Floats]


def read_numbers(
    column: Column, decimal: str | None = None, notation: Notation | None = None
) -> tuple[Floats, Bools]:
    """The column as floats, NaN where it cannot be read; and where it is blank.

    Either a point or a comma sets off decimals, unless `decimal` says which.
    """
    chunks = column.values.chunks
    starts = np.cumsum([0, *map(len, chunks)])
    values, blank = np.empty(starts[-1]), np.empty(starts[-1], bool)

    def read(number: int) -> None:
        rows = slice(starts[number], starts[number + 1])
        values[rows], blank[rows] = parse_numbers(chunks[number], column.kind, decimal, notation)

    parallel(read, range(len(chunks)))
    return values, blank


def parse_numbers(
    array: pa.Array, kind: Kind, decimal: str | None = None, notation: Notation | None = None
) -> tuple[Floats, Bools]:
    if pa.types.is_floating(array.type) or pa.types.is_integer(array.type):
        values = floats_of(array)
        return values, np.isnan(values)
    text = as_text(array, kind, ignore)
    if decimal:
        mark = "." if decimal == "comma" else ","  # stays where it cannot set off thousands
        is_grouped = pc.match_substring_regex(text, _MARKED_THOUSANDS % (mark, mark))
        text = pc.if_else(is_grouped, pc.replace_substring(text, mark, ""), text)
    attempt = pc.replace_substring(text, ",", ".") if holds_any(text, b",") else text
    try:
        attempt[:16].cast(pa.float64())  # a failing cast is slow, so let most fail on a few
        values = floats_of(attempt)
        return values, np.isnan(values)
    except pa.ArrowInvalid:
        pass

    if bytes_of(attempt).min(initial=0) < 0:  # not ASCII: there may be full-width digits
        attempt = pc.replace_substring(pc.utf8_normalize(attempt, "NFKC"), "−", "-")
    attempt = pc.utf8_trim(attempt.fill_null(""), _PADDING)
    blank = np.asarray(is_blank(attempt))
    plain = pc.match_substring_regex(attempt, f"^{NUMBER}$")
    values = floats_of(pc.if_else(plain, attempt, "nan")).copy()
    others = np.flatnonzero(np.isnan(values) & ~blank)
    if len(others):
        unusual = pc.utf8_trim(text.take(others), _PADDING)
        values[others] = _grouped(unusual)
        if notation:
            values[others] = np.where(np.isnan(values[others]), notation(unusual), values[others])
    return values, blank


def floats_of(array: pa.Array) -> Floats:
    return array.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def _grouped(text: pa.Array) -> Floats:
    """Large numbers whose thousands are set apart in a way that leaves no doubt."""
    text = pc.if_else(pc.match_substring_regex(text, _GROUPED), text, "nan")
    digits = pc.replace_substring_regex(text, r"[.,]([0-9]+)$", r"#\1")
    digits = pc.replace_substring_regex(digits, "[^-0-9#an]", "")
    return floats_of(pc.replace_substring(digits, "#", "."))


def doubtful_mark(name: str, cell: str) -> InputError:
    """For a number such as 1,000."""
    mark, other = ("comma", "point") if "," in cell else ("point", "comma")
    return InputError(
        f"in {cell!r}, in column {name!r}, the {mark} may set off thousands or decimals. "
        f"For thousands, pass --decimal {other}; for decimals, --decimal {mark}"
    )


def looks_numeric(cell: str) -> bool:
    """Whether a cell could be a coordinate rather than a column's name."""
    return bool(re.fullmatch(r"[\WNSEWO]*[0-9][\W\dNSEWOedº]*", cell[:100]))
