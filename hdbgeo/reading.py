"""How the user says that an input is to be read. Light enough for `--help` to import."""

import codecs
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from hdbgeo.errors import ParameterError

UNITS = ("degrees", "degrees-360", "radians", "nmea", "dms", "semicircles", "e5", "e6", "e7", "mas")
CHOICES = {
    "unit": UNITS,
    "order": ("lat,lon", "lon,lat"),
    "decimal": ("point", "comma"),
    "multiline": ("yes", "no"),
}
# Those that mean something for a table that is already in memory.
FRAME_OPTIONS = (
    "lat", "lon", "order", "unit", "hemisphere", "crs", "decimal", "weight", "by", "strict",
    "keep_round",
)  # fmt: skip


class ReadOptions(NamedTuple):
    """Each field is the option of that name. None leaves it to the file."""

    lat: str | None = None
    lon: str | None = None
    end_lat: str | None = None
    end_lon: str | None = None
    order: str | None = None
    unit: str | None = None
    hemisphere: str | None = None
    crs: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    multiline: str | None = None
    layer: str | None = None
    weight: str | None = None
    by: str | None = None
    strict: bool = False
    keep_round: bool = False

    @classmethod
    def from_keywords(cls, given: Mapping[str, Any], names: Iterable[str]) -> "ReadOptions":
        """Checked. Python's callers may name a column by a number, and a system by any object."""
        values: dict[str, Any] = {
            name: bool(value) if name in ("strict", "keep_round") else str(value)
            for name in names
            if (value := given.get(name)) is not None
        }
        return cls(**values)._checked()

    def _checked(self) -> "ReadOptions":
        for start in "", "end_":
            if (getattr(self, start + "lat") is None) != (getattr(self, start + "lon") is None):
                option = "--" + start.replace("_", "-")
                raise ParameterError(f"{option}lat and {option}lon go together")
        for name, choices in CHOICES.items():
            if getattr(self, name) not in (None, *choices):
                raise ParameterError(f"--{name} must be one of {', '.join(choices)}")
        if self.hemisphere and not re.fullmatch("(?i)signed|[NS][EW]|.+,.+", self.hemisphere):
            raise ParameterError(
                "--hemisphere takes two letters, such as NW; two columns, such as ns,ew; or signed"
            )
        try:
            "".encode(codecs.lookup(self.encoding or "ascii").name)
        except (LookupError, ValueError):
            raise ParameterError(
                f"{self.encoding!r} is not a known encoding, such as cp1251"
            ) from None
        separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(
            self.separator or "", self.separator
        )
        if separator is not None and not re.fullmatch(r"[\t !#-~\x01]", separator):
            raise ParameterError("--separator takes one ASCII character, tab or space")
        return self._replace(separator=separator)
