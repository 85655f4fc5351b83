"""What the stops of a log are made of: its pick-ups, both ends of its trips, or its stays."""

from typing import NamedTuple

from hdbgeo.arrays import Floats, Int32s, Int64s
from hdbgeo.core.cloud import Cloud
from hdbgeo.stops.placement import Placement
from hdbgeo.stops.settings import StopSettings
from hdbgeo.tables.columns import Column
from hdbgeo.tables.groups import Groups
from hdbgeo.times.moments import Times


class RowStops(NamedTuple):
    """For one end of each row. The parts of the log keep these, under the names in `ROW_STOPS`."""

    stop_of: Int32s  # -1 for none
    walk_m: Floats


ROW_STOPS = "start-stops", "end-stops"


class Visits(NamedTuple):
    """A visit is a point that was clustered. `placed` has the stops, and each visit's."""

    cloud: Cloud
    placed: Placement
    rows: Int64s  # each visit's row, or its first
    starts: int  # so many visits come first, and the others are the ends of trips
    start: Times | None
    end: Times | None
    vehicles: Groups | None
    groups: Column | None  # the value of each group
    settings: StopSettings  # with the defaults that were taken
