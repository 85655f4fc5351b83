"""The one record that says how a table's positions are read."""

import shlex
from typing import NamedTuple

HEMISPHERES = {"N": "north", "S": "south", "E": "east", "W": "west"}
_UNITS = {
    "degrees-360": "degrees, with longitudes up to 360",
    "nmea": "NMEA's degrees and minutes",
    "dms": "packed degrees, minutes and seconds",
    "e5": "100,000ths of a degree",
    "e6": "millionths of a degree",
    "e7": "ten-millionths of a degree",
    "mas": "thousandths of an arcsecond",
}


class Axis(NamedTuple):
    """Where one coordinate stands. Without a hemisphere, the values' own signs count."""

    columns: tuple[str, ...]  # the degrees; then any minutes, and seconds
    hemisphere: str | None = None  # of all rows: N, S, E or W
    hemisphere_column: str | None = None

    @property
    def option(self) -> str:
        return shlex.quote(",".join(self.columns))

    def words(self) -> str:
        text = " + ".join(map(repr, self.columns))
        if self.hemisphere_column:
            return f"{text} (hemisphere in {self.hemisphere_column!r})"
        return f"{text} ({HEMISPHERES[self.hemisphere]})" if self.hemisphere else text


class Recipe(NamedTuple):
    """The axes are equal where one column holds whole positions, and empty for a geometry."""

    lat: Axis = Axis(())
    lon: Axis = Axis(())
    order: str | None = None  # within one column or a geometry; None if its format fixes that
    unit: str = "degrees"
    system: str | None = None  # in words, if it is not WGS 84

    @property
    def has_two_columns(self) -> bool:
        return self.lat.columns != self.lon.columns

    def origin(self) -> str:
        if self.has_two_columns:
            return f"columns {self.lat.words()} and {self.lon.words()}"
        return f"column {self.lat.columns[0]!r}" if self.lat.columns else "the geometry"

    def words(self) -> str:
        order = self.order and f", {'latitude' if self.order == 'lat,lon' else 'longitude'} first"
        unit = self.system or _UNITS.get(self.unit, self.unit)
        return f"positions from {self.origin()}{order or ''}, in {unit}"

    def swapping(self) -> str:
        """The options that read it the other way round."""
        if self.has_two_columns:
            return f"--lat {self.lon.option} --lon {self.lat.option}"
        return f"--order {'lon,lat' if self.order == 'lat,lon' else 'lat,lon'}"
