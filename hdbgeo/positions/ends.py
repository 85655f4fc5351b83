"""Which positions of a row count: one, or the start and the end of a trip."""

import pyarrow as pa

from hdbgeo.errors import InputError
from hdbgeo.positions import finding
from hdbgeo.positions.finding import Candidate, Survey
from hdbgeo.positions.sides import END, START, side_of
from hdbgeo.reading import ReadOptions


def choose_ends(
    table: pa.Table, found: Survey, has_geometry: bool, options: ReadOptions
) -> list[Candidate | None]:
    """None stands for the geometry."""
    sides = _by_side(found, options) if options.kind else {}
    start: Candidate | None = None
    if options.lat and options.lon:
        start = finding.named(table, found, options.lat, options.lon)
    elif len(sides) == 2 and not has_geometry and (plain := _plain_one(found, options)):
        start = plain
    elif (
        START in sides
        and (END in sides or options.end_lat)
        and not _keeps_geometry(has_geometry, options)
    ):
        start = sides[START]
    elif not has_geometry:
        start = _the_position(table, found, options)

    if options.end_lat and options.end_lon:
        return [start, finding.named(table, found, options.end_lat, options.end_lon, "--end-")]
    end = sides.get(END)
    if end and start and end.lat.columns == start.lat.columns:
        end = None
    if options.kind == "trips" and end is None:
        raise InputError("no columns are named like a trip's end. Pass --end-lat and --end-lon")
    # Whoever names one position, and does not ask for trips, means that one.
    is_trip = options.kind == "trips" or (options.kind == "any" and end and not options.lat)
    return [start, end] if is_trip else [start]


def _plain_one(found: Survey, options: ReadOptions) -> Candidate | None:
    """A fix may carry the origin and the destination of its job, beside its own lat and lon."""
    plain = finding.by_subject(finding.eligible(found, options.crs)).get("")
    if not plain or options.kind == "trips" or options.end_lat:
        return None
    if options.kind == "any":
        raise InputError(
            "its rows have a position of their own, and also a start and an end. "
            "Pass --kind trips for those, or else --kind tracks or --kind points"
        )
    return finding.best_notation(found, plain, options.crs)


def _keeps_geometry(has_geometry: bool, options: ReadOptions) -> bool:
    return has_geometry and options.kind in ("points", "tracks")


def _by_side(found: Survey, options: ReadOptions) -> dict[int, Candidate]:
    """A start and an end, if there is one of each. Of several, those with the plainest name."""
    candidates = finding.eligible(found, options.crs)
    sides: dict[int, Candidate] = {}
    for side in START, END:
        rivals = finding.by_subject(candidates).items() if candidates else []
        fitting = sorted((len(s.split()), s, same) for s, same in rivals if side_of(s) == side)
        if fitting and (len(fitting) == 1 or fitting[0][0] < fitting[1][0]):
            sides[side] = finding.best_notation(found, fitting[0][2], options.crs)
    return sides


def _the_position(table: pa.Table, found: Survey, options: ReadOptions) -> Candidate:
    try:
        return finding.choose(table, found, options.crs)
    except InputError as error:
        if options.kind in ("any", "trips") and found.candidates and not options.end_lat:
            hint = "For --kind trips, also name the other end with --end-lat and --end-lon"
            raise InputError(f"{error}\n{hint}") from None
        raise
