"""Angles that are written with minutes, seconds or a hemisphere."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdbgeo.arrays import Floats
from hdbgeo.errors import InputError
from hdbgeo.positions.names import sign_of_o
from hdbgeo.tables.numbers import Notation, floats_of
from hdbgeo.tables.text import holds_any, joined

_DECIMALS = r"(?:[.,][0-9]+)?"
_ANGLE = (
    rf"^(?P<before>[NSEWOnsewo]?)\s*(?P<sign>[-+−–]?)(?P<degrees>[0-9]{{1,7}}{_DECIMALS})"
    rf"(?:(?:\s*(?:deg|[°º˚d:])\s*|\s+)(?P<minutes>[0-9]{{1,2}}{_DECIMALS})"
    rf"(?:(?:\s*['′’´:]\s*|\s+)(?P<seconds>[0-9]{{1,2}}{_DECIMALS}))?)?"
    r"""[\s°º˚'′’´"″”]*(?P<after>[NSEWOnsewo]?|(?i:north|south|east|west))$"""
)
_DASHED = r"^([0-9]+)-([0-9]+)-([0-9.]+\s*[NSEW])$"  # without its letter, this could be a date


def angles_along(axis: str, name: str, hemisphere: str | None) -> Notation:
    """`axis` is "NS" or "EW". The column's name, or a stated hemisphere, says what an O is."""
    return partial(_angles, axis=axis, name=name, stated=hemisphere)


def compose(degrees: Floats, minutes: Floats, seconds: Floats) -> Floats:
    """The sign is that of the degrees, even of -0. Minutes and seconds may be NaN, for none."""
    malformed = (
        (minutes >= 60)
        | (seconds > 60)
        | (np.fmin(minutes, seconds) < 0)
        | (~np.isnan(minutes) & (degrees != degrees.round()))
        | (~np.isnan(seconds) & (minutes != minutes.round()))
    )
    angle = np.abs(degrees) + np.nan_to_num(minutes) / 60 + np.nan_to_num(seconds) / 3600
    return np.where(malformed, np.nan, np.copysign(angle, degrees))


def _angles(text: pa.Array, axis: str, name: str, stated: str | None) -> Floats:
    if holds_any(text, b"-"):
        text = pc.replace_substring_regex(text, _DASHED, r"\1 \2 \3")
    found = pc.extract_regex(text, _ANGLE)
    parts = dict(
        zip((f.name for f in found.type), (p.fill_null("") for p in found.flatten()), strict=True)
    )

    def number(part: str) -> Floats:
        digits = pc.replace_substring(parts[part], ",", ".")
        return floats_of(pc.if_else(pc.equal(digits, ""), "nan", digits))

    letter = pc.ascii_upper(joined(parts["before"], pc.utf8_slice_codeunits(parts["after"], 0, 1)))
    signs = {"": 1, axis[0]: 1, axis[1]: -1}
    if axis == "EW" and "O" in (letters := set(pc.unique(letter).to_pylist())):
        signs["O"] = signs[stated] if stated else east_or_west(name, letters)
    sign = floats_of(pa.array(signs.values()).take(pc.index_in(letter, pa.array(signs))))
    has_minus = np.asarray(pc.is_in(parts["sign"], pa.array("-−–")))
    contradicts = has_minus & (pc.binary_length(letter).to_numpy() > 0) & (sign > 0)
    angle = compose(*map(number, ("degrees", "minutes", "seconds")))
    return np.where(contradicts, np.nan, np.where(has_minus, -np.abs(sign), sign) * angle)


def east_or_west(name: str, letters: set[str]) -> int:
    """The sign of an O, in a column that has these letters."""
    sign = sign_of_o(name) or ("W" in letters) - ("E" in letters)
    if not sign:
        raise InputError(
            f"the O in column {name!r} may mean Ost (east) or ouest (west). "
            "Say which with --hemisphere: NE, NW, SE or SW"
        )
    return sign
