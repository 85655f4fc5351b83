"""Takes the numbers out of the chosen columns, and completes the recipe on the way."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hdbgeo.arrays import Bools, Floats
from hdbgeo.errors import Warn
from hdbgeo.positions import geometries, pairs
from hdbgeo.positions.angles import angles_along, compose
from hdbgeo.positions.finding import Candidate, Survey
from hdbgeo.positions.hemispheres import AXES, find_hemispheres, signed, stated_hemispheres
from hdbgeo.positions.names import Style
from hdbgeo.positions.problems import Problem, problems_where
from hdbgeo.positions.recipe import Axis, Recipe
from hdbgeo.positions.records import RawPositions
from hdbgeo.positions.systems import is_projected
from hdbgeo.reading import ReadOptions
from hdbgeo.tables.columns import Column
from hdbgeo.tables.lookup import find_column, sample
from hdbgeo.tables.numbers import doubtful_mark, read_numbers
from hdbgeo.tables.text import text_of


def extract(
    table: pa.Table, found: Survey, chosen: Candidate, options: ReadOptions, warn: Warn
) -> tuple[Recipe, RawPositions]:
    axes, order = [chosen.lat, chosen.lon], None
    columns = [[find_column(table, name, "--lat") for name in axis.columns] for axis in axes]
    if chosen.style == Style.ONE_COLUMN:
        if geometry := _geometry(columns[0][0], warn):
            return in_order(Recipe(chosen.lat, chosen.lon), geometry, options)
        first, second = pairs.halves(columns[0][0])
        order = options.order or pairs.find_order(columns[0][0], first, second)
        columns = [[first], [second]] if order == "lat,lon" else [[second], [first]]

    if options.hemisphere:
        axes = stated_hemispheres(table, axes, options.hemisphere)
    elif chosen.style in (Style.DEGREES, Style.XY) and not is_projected(options.crs):
        axes = find_hemispheres(found.columns, axes)
    (y, no_y), (x, no_x) = (
        _coordinate(table, *given, options) for given in zip(columns, axes, AXES, strict=True)
    )
    problem = problems_where((no_x | no_y, Problem.EMPTY))
    return Recipe(axes[0], axes[1], order), RawPositions(x, y, problem)


def in_order(
    recipe: Recipe, geometry: RawPositions, options: ReadOptions
) -> tuple[Recipe, RawPositions]:
    """Geometries have x first, unless the user knows better."""
    if options.order != "lat,lon":
        return recipe, geometry
    return recipe._replace(order="lat,lon"), geometry._replace(x=geometry.y, y=geometry.x)


def _geometry(column: Column, warn: Warn) -> RawPositions | None:
    kind = column.field.type
    if "binary" in str(kind) or (pa.types.is_struct(kind) and kind.get_field_index("x") >= 0):
        return geometries.from_binary(column.values, warn)
    example = next((text for text in sample(column) if geometries.is_geometry(text, True)), None)
    return geometries.from_text(column, example, warn) if example else None


def _coordinate(
    table: pa.Table, parts: list[Column], axis: Axis, letters: str, options: ReadOptions
) -> tuple[Floats, Bools]:
    """Its values, and where the row has none."""
    column = parts[0]
    if is_projected(options.crs) and not options.decimal:
        cells = sample(column)
        if cells and all(re.fullmatch(r"-?\d{1,3},\d{3}", cell) for cell in cells):
            raise doubtful_mark(column.name, cells[0])
    angles = angles_along(letters, column.name, axis.hemisphere)
    values, blank = read_numbers(column, options.decimal, angles)
    if len(parts) > 1:
        minutes, *seconds = (read_numbers(part, options.decimal)[0] for part in parts[1:])
        angle = compose(values, minutes, seconds[0] if seconds else np.full(len(values), np.nan))
        values = np.where(np.isnan(minutes + sum(seconds)), np.nan, angle)
    if (is_odd := np.isnan(values) & ~blank).any():  # words such as "no fix" say that there is none
        cells = text_of(column._replace(values=column.values.filter(is_odd)))
        blank[is_odd] = ~np.asarray(pc.match_substring_regex(cells, r"\pN"))
    return signed(table, values, axis, letters, bool(options.hemisphere)), blank
