"""From a table as it was read to each row's position in WGS 84, or the reason why it has none."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from hdbgeo.arrays import Int64s, UInt8s
from hdbgeo.errors import InputError, Warn
from hdbgeo.positions import finding, units
from hdbgeo.positions.ends import choose_ends
from hdbgeo.positions.extraction import extract, in_order
from hdbgeo.positions.names import Style
from hdbgeo.positions.problems import Problem
from hdbgeo.positions.recipe import Recipe
from hdbgeo.positions.records import UNKNOWN_SYSTEM, Positions, RawPositions, RawTable
from hdbgeo.positions.shifting import shifted_rows
from hdbgeo.positions.systems import System, system_key
from hdbgeo.reading import ReadOptions
from hdbgeo.tables.json_values import unpacked

_PLANAR_PLACEHOLDERS = 0, 1, -1, *(sign * (10**n - 1) for n in range(2, 9) for sign in (1, -1))


class Extracted(NamedTuple):
    """One position for each row, still in the file's own system."""

    recipe: Recipe
    raw: RawPositions  # its `crs` is a `system_key`


class Located(NamedTuple):
    recipe: Recipe
    raw: RawPositions  # to explain what is out of range
    positions: Positions  # meaningless where there is a problem
    problem: UInt8s


def extract_ends(source: RawTable, options: ReadOptions, warn: Warn) -> list[Extracted]:
    """A row's position; or, for a trip, those of its start and its end."""
    table, geometry = source.table, source.geometry
    if not table.num_columns and not table.num_rows:
        geometry = RawPositions(np.empty(0), np.empty(0), np.empty(0, np.uint8))
        return [Extracted(Recipe(), geometry)] * (
            2 if options.end_lat or options.kind == "trips" else 1
        )
    if geometry and options.lat:
        warn("the positions come from --lat and --lon, so the input's own geometry is not kept")
    is_empty = not geometry or bool((geometry.problem == Problem.EMPTY).all())
    is_needed = is_empty or options.lat or options.end_lat or options.kind in ("any", "trips")
    table = unpacked(table) if is_needed else table.select([])
    found = finding.survey(table)

    def extracted(chosen: finding.Candidate | None) -> Extracted:
        if chosen is None:
            assert geometry
            return _settle(*in_order(Recipe(), geometry, options), None, options, warn)
        recipe, raw = extract(table, found, chosen, options, warn)
        if options.lat and not recipe.has_two_columns and len(raw.x) and (raw.x == raw.y).all():
            raise InputError(f"--lat and --lon both name {recipe.origin()}, which has one number")
        if chosen.style == Style.EASTING or (chosen.style == Style.XY and source.crs):
            raw = raw._replace(crs=source.crs or UNKNOWN_SYSTEM)
        _mark_shifted(source, recipe, raw.problem, (options.lat or "").isdigit())
        return _settle(recipe, raw, chosen.style, options, warn)

    has_geometry = bool(geometry) and not (is_empty and found.candidates)
    return [extracted(end) for end in choose_ends(table, found, has_geometry, options)]


def _mark_shifted(source: RawTable, recipe: Recipe, problem: UInt8s, is_numbered: bool) -> None:
    if source.surplus is not None:
        names, used = source.table.column_names, recipe.lat.columns + recipe.lon.columns
        last = max((names.index(name) for name in used if name in names), default=0)
        problem[shifted_rows(source.table, source.surplus, last, is_numbered)] = Problem.SHIFTED


def _settle(
    recipe: Recipe, raw: RawPositions, style: Style | None, options: ReadOptions, warn: Warn
) -> Extracted:
    """Decide on the unit and the system. `style` is None for a geometry."""
    if raw.crs == UNKNOWN_SYSTEM and not options.crs and (raw.problem == Problem.NONE).any():
        is_degrees = not style and units.in_range(raw.y, raw.x)[raw.problem == 0].all()
        raise InputError(
            f"nothing says in what system the positions from {recipe.origin()} are. "
            + ("If they are WGS 84 degrees, pass --crs EPSG:4326" if is_degrees else
               "They look projected: name it, such as --crs EPSG:27700")
        )  # fmt: skip
    key = system_key(options.crs or (None if raw.crs == UNKNOWN_SYSTEM else raw.crs))
    raw = raw._replace(crs=key)
    if key and (system := System(key)).crs.is_projected:
        return _on_a_map(recipe, raw, system, style, options, warn)
    name = recipe.lat.columns[0] if style is not None else ""
    unit = options.unit or units.evident_unit(name, raw.y, raw.x)
    is_open = style is not None and unit == "degrees" and not options.unit
    if is_open and units.may_be_radians(raw.y, raw.x):
        raise InputError(
            f"the numbers in {recipe.origin()} may be radians: as degrees, they lie in the sea "
            "near 0,0. Pass --unit radians or --unit degrees"
        )
    return Extracted(recipe._replace(unit=unit), raw)


def _on_a_map(
    recipe: Recipe,
    raw: RawPositions,
    system: System,
    style: Style | None,
    options: ReadOptions,
    warn: Warn,
) -> Extracted:
    """For a projected system, whose axes people name in either order."""
    if recipe.has_two_columns:
        x, y = system.in_own_order(raw.x, raw.y)
        raw = raw._replace(x=x, y=y)
    if not options.keep_round:
        is_marker = np.isin(raw.x, _PLANAR_PLACEHOLDERS) & np.isin(raw.y, _PLANAR_PLACEHOLDERS)
        raw.problem[is_marker & (raw.problem == Problem.NONE)] = Problem.PLACEHOLDER
    given = (raw.problem == Problem.NONE) & np.isfinite(raw.x + raw.y)
    x, y = raw.x[given], raw.y[given]
    if not given.any():
        return Extracted(recipe, raw)
    if options.crs and units.in_range(y, x).all():
        raise InputError(
            f"the numbers in {recipe.origin()} look like degrees, but {options.crs} is projected. "
            "--crs says what the input is in, so leave it out"
        )
    if system.share_at_home(x, y) < 0.5:
        outside = f"most positions from {recipe.origin()} lie outside the area of {system.crs.name}"
        if system.share_at_home(y, x) < 0.9:
            warn(f"{outside}. Is that their system?")
        elif style == Style.XY and system.x_points_north:
            swapped = recipe._replace(lat=recipe.lon, lon=recipe.lat)
            return Extracted(swapped, raw._replace(x=raw.y, y=raw.x))
        else:
            raise InputError(f"{outside}, but swapped they fit. Pass {recipe.swapping()}")
    return Extracted(recipe, raw)


def shift_votes(end: Extracted) -> dict[str, Int64s]:
    """By system, how many of these rows each of its datum shifts suits best."""
    if not end.raw.crs:
        return {}
    given = end.raw.problem == Problem.NONE
    y, x = units.to_degrees(end.raw.y[given], end.raw.x[given], end.recipe.unit)
    return {end.raw.crs: System(end.raw.crs).votes(x, y)}


def locate(end: Extracted, shifts: Mapping[str, int]) -> Located:
    """`shifts` has the one datum shift that all rows of a system get."""
    recipe, raw = end
    (lat, lon), height = units.to_degrees(raw.y, raw.x, recipe.unit), raw.z
    if raw.crs:
        system = System(raw.crs)
        is_zero = (lat == 0) & (lon == 0) & (not system.crs.is_projected)
        lon, lat = system.to_wgs84(lon, lat, shifts[raw.crs])
        lat[is_zero] = lon[is_zero] = 0  # a placeholder is in no datum
        height = None if height is None else height * system.metres_per_height_unit()
        recipe = recipe._replace(system=system.words(shifts[raw.crs]))
    problem = raw.problem.copy()
    rows = np.flatnonzero(~units.in_range(lat, lon) & (problem == Problem.NONE))
    is_number = np.isfinite(raw.x[rows]) & np.isfinite(raw.y[rows])
    problem[rows] = np.where(is_number, Problem.OUT_OF_RANGE, Problem.UNREADABLE)
    return Located(recipe, raw, Positions(lat, lon, height), problem)
