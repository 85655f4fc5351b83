"""A list of stops, as an agency publishes one."""

import math
import re
from typing import NamedTuple

ID_PREFIX = "hdbgeo-"  # of our own ids, wherever they stand beside other people's
# The columns of stops.txt in the GTFS reference.
GTFS_FIELDS = (
    "stop_id", "stop_code", "stop_name", "tts_stop_name", "stop_desc", "stop_lat", "stop_lon",
    "zone_id", "stop_url", "location_type", "parent_station", "stop_timezone",
    "wheelchair_boarding", "level_id", "platform_code", "stop_access",
)  # fmt: skip
_VALUES = {
    "location_type": "[0-4]",
    "wheelchair_boarding": "[0-2]",
    "stop_access": "[01]",
    "stop_url": r"https?://\S+",
}


class Listed(NamedTuple):
    stop_id: str
    lat: float  # NaN for a node or a boarding area without a position
    lon: float
    cells: dict[str, str]  # its row in a stops.txt, as text

    @property
    def takes_rides(self) -> bool:
        """Stations, entrances, nodes and boarding areas take none."""
        return self.cells.get("location_type", "").strip() in ("", "0") and not math.isnan(self.lat)

    @property
    def may_lack_position(self) -> bool:
        return self.cells.get("location_type", "").strip() in ("3", "4")


def fits_field(name: str, text: str) -> bool:
    return name not in _VALUES or bool(re.fullmatch(_VALUES[name], text))


def number_in(stop_id: str) -> int:
    """The number in an id of ours; 0 for any other id."""
    digits = stop_id.removeprefix(ID_PREFIX)
    return int(digits) if digits != stop_id and digits.isdecimal() and len(digits) < 18 else 0
