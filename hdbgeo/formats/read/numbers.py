"""Numbers and angles from columns, as people write them."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdbgeo.errors import InputError
from hdbgeo.formats.columns import Kind, bytes_of, kind_of
from hdbgeo.formats.read.position_names import sign_of_o
from hdbgeo.formats.text import as_text, holds_any
from hdbgeo.native.kernel import Array
from hdbgeo.native.threads import parallel

NUMBER = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_PADDING = " \t\r\n\u00a0\u202f\u200b'\"="  # the last three are a spreadsheet's ways to keep text
_PART = r"[0-9]{1,3}(?:[.,][0-9]+)?"
_ANGLE = (
    rf"^(?P<before>[NSEWOnsewo]?)\s*(?P<sign>[-+−–]?)(?P<degrees>{_PART})"
    rf"(?:(?:\s*[°º˚d:]\s*|\s+)(?P<minutes>{_PART})"
    rf"(?:(?:\s*['′’´:]\s*|\s+)(?P<seconds>{_PART}))?)?"
    r"""[\s°º˚'′’´"″”]*(?P<after>[NSEWOnsewo]?)$"""
)
_THOUSANDS = r"(?:[ '\x{a0}\x{202f}%s][0-9]{3})+"
_GROUPED = rf"^-?[0-9]{{1,3}}(?:{_THOUSANDS % ','}\.|{_THOUSANDS % '.'},)[0-9]+$"


def read_numbers(table: pa.Table, index: int, axis: str = "") -> tuple[Array, Array]:
    """The column as floats, NaN where it cannot be read; and where it is empty.

    With an `axis`, "NS" or "EW", angles with minutes, seconds or a hemisphere are read too.
    """
    field, chunks = table.field(index), table.column(index).chunks
    values, empty = np.empty(table.num_rows), np.empty(table.num_rows, bool)
    starts = np.cumsum([0, *map(len, chunks)])

    def read(number: int) -> None:
        rows = slice(starts[number], starts[number + 1])
        values[rows], empty[rows] = parse_numbers(chunks[number], kind_of(field), axis, field.name)

    parallel(read, range(len(chunks)))
    return values, empty


def parse_numbers(
    array: pa.Array, kind: Kind, axis: str = "", name: str = ""
) -> tuple[Array, Array]:
    if pa.types.is_floating(array.type) or pa.types.is_integer(array.type):
        values = _floats(array)
        return values, np.isnan(values)
    text = as_text(array, kind, lambda _: None)
    attempt = pc.replace_substring(text, ",", ".") if holds_any(text, b",") else text
    try:
        attempt[:16].cast(pa.float64())  # a failing cast is slow, so let most fail on a few
        values = _floats(attempt)
        return values, np.isnan(values)
    except pa.ArrowInvalid:
        pass

    if bytes_of(attempt).min(initial=0) < 0:  # not ASCII: there may be full-width digits
        attempt = pc.utf8_normalize(attempt, "NFKC")
    attempt = pc.utf8_trim(attempt.fill_null(""), _PADDING)
    empty = pc.equal(attempt, "").to_numpy(zero_copy_only=False)
    plain = pc.match_substring_regex(attempt, f"^{NUMBER}$")
    values = _floats(pc.if_else(plain, attempt, "nan")).copy()
    others = np.flatnonzero(np.isnan(values) & ~empty)
    if axis and len(others):
        values[others] = _unusual(pc.utf8_trim(text.take(others), _PADDING), axis, name)
    return values, empty


def _floats(array: pa.Array) -> Array:
    return array.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def _unusual(text: pa.Array, axis: str, name: str) -> Array:
    """Angles, and large numbers whose thousands are set apart in a way that leaves no doubt."""
    grouped = pc.match_substring_regex(text, _GROUPED)
    digits = pc.replace_substring_regex(pc.if_else(grouped, text, "nan"), r"[.,]([0-9]+)$", r"#\1")
    digits = pc.replace_substring(pc.replace_substring_regex(digits, "[^-0-9#an]", ""), "#", ".")
    return np.where(grouped, _floats(digits), _angles(text, axis, name))


def _angles(text: pa.Array, axis: str, name: str) -> Array:
    found = pc.extract_regex(text, _ANGLE)
    parts = dict(
        zip((f.name for f in found.type), (p.fill_null("") for p in found.flatten()), strict=True)
    )

    def number(part: str) -> Array:
        digits = pc.replace_substring(parts[part], ",", ".")
        return _floats(pc.if_else(pc.equal(digits, ""), "nan", digits))

    degrees, minutes, seconds = map(number, ("degrees", "minutes", "seconds"))
    letter = pc.ascii_upper(pc.binary_join_element_wise(parts["before"], parts["after"], ""))
    signs = {"": 1, axis[0]: 1, axis[1]: -1}
    if axis == "EW" and "O" in (letters := set(pc.unique(letter).to_pylist())):
        signs["O"] = _east_or_west(name, letters)
    sign = pa.array(signs.values(), pa.float64()).take(pc.index_in(letter, pa.array(signs)))
    negative = pc.is_in(parts["sign"], pa.array("-−–")).to_numpy(zero_copy_only=False)
    sign = _floats(sign)
    malformed = (
        (negative & (pc.binary_length(letter).to_numpy() > 0) & (sign > 0))
        | (minutes >= 60)
        | (seconds > 60)
        | (~np.isnan(minutes) & (degrees % 1 > 0))
        | (~np.isnan(seconds) & (minutes % 1 > 0))
    )
    angle = degrees + np.nan_to_num(minutes) / 60 + np.nan_to_num(seconds) / 3600
    return np.where(malformed, np.nan, np.where(negative, -np.abs(sign), sign) * angle)


def _east_or_west(name: str, letters: set[str]) -> int:
    sign = sign_of_o(name) or ("W" in letters) - ("E" in letters)
    if not sign:
        raise InputError(
            f"the O in column {name!r} may mean Ost (east) or ouest (west). Write E or W instead"
        )
    return sign


def looks_numeric(cell: str) -> bool:
    """Whether a cell could be a coordinate rather than a column's name."""
    return bool(re.fullmatch(r"[\WNSEWO]*[0-9][\W\dNSEWOedº]*", cell[:100]))
