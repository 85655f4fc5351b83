"""The options that commands share. Each is declared once, so it means the same everywhere."""

import contextlib
import os
import re
from collections.abc import Callable, Iterator
from typing import Any

import click

from hdbgeo.errors import ParameterError
from hdbgeo.formats.names import ALIASES, EXTENSIONS
from hdbgeo.lengths import to_metres
from hdbgeo.parameters import (
    ALGORITHMS,
    CENTERS,
    DEFAULT_MIN_PTS,
    MOST_THREADS,
    SELECTIONS,
    Parameters,
    check_parameters,
)
from hdbgeo.reading import CHOICES, DATE_ORDERS, UNITS

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
FILE = click.Path(allow_dash=True, readable=False)


class Option(click.Option):
    """An option with a heading in `--help`."""

    def __init__(self, *args: Any, section: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.section = section


class Command(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections.setdefault(getattr(parameter, "section", "Running"), []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records, col_max=26)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ParameterError as error:
            raise click.UsageError(str(error), ctx) from None


class Length(click.ParamType):
    name = "length"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            to_metres(value)
        except ParameterError as error:
            self.fail(str(error), param, ctx)
        return value


class Lengths(Length):
    name = "lengths"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return [Length().convert(length, param, ctx) for length in value.split(",")]


class Format(click.Choice):  # type: ignore[type-arg, unused-ignore]
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(ALIASES.get(value.lower(), value.lower()), param, ctx)


def _once(_context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> str | None:
    """Whoever names two columns means both, so the last must not win in silence."""
    if len(set(values)) > 1:
        raise click.UsageError(f"{option.opts[0]} takes one value, but got {' and '.join(values)}")
    return values[0] if values else None


def _expand(_context: click.Context, _: click.Parameter, names: tuple[str, ...]) -> tuple[str, ...]:
    """The shells of Windows leave * and ? to the program."""
    import glob

    paths = []
    for name in names:
        if os.path.lexists(name) or not re.search(r"[*?]", name.removeprefix("\\\\?\\")):
            paths.append(name)
        elif found := glob.glob(name.replace("[", "[[]"), recursive=True):
            paths += sorted(found)
        else:
            raise click.ClickException(f"no file matches {name}")
    return tuple(paths)


def column_option(section: str, name: str, help: str, metavar: str = "COL") -> Decorator:
    return option(section, name, metavar=metavar, multiple=True, callback=_once, help=help)


def choice_option(name: str, help: str, **settings: Any) -> Decorator:
    return option("Input", f"--{name}", type=click.Choice(CHOICES[name]), help=help, **settings)


def option(section: str, *names: str, **settings: Any) -> Decorator:
    return click.option(*names, cls=Option, section=section, **settings)


def several(*decorators: Decorator) -> Decorator:
    def apply(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


inputs = click.argument(
    "inputs", nargs=-1, required=True, metavar="INPUT...", type=FILE, callback=_expand
)
tree_options = several(
    option(
        "Clustering",
        "--min-pts",
        type=int,
        default=DEFAULT_MIN_PTS,
        metavar="N",
        help="Points that make a place dense, itself included.  [default: 4]",
    ),
    option(
        "Clustering",
        "--min-cluster-size",
        type=int,
        metavar="N",
        help="The smallest cluster.  [default: --min-pts]",
    ),
    option(
        "Clustering",
        "--max-eps",
        type=Length(),
        help="A ceiling: no cluster is held together by a longer link.  [default: none]",
    ),
    option(
        "Clustering",
        "--selection",
        type=click.Choice(SELECTIONS),
        help="The most stable clusters, or the finest.  [default: eom]",
    ),
    option(
        "Clustering",
        "--center",
        type=click.Choice(CENTERS),
        default=CENTERS[0],
        help="The kind of centre.  [default: median]",
    ),
)
eps_option = option(
    "Clustering",
    "--eps",
    type=Length(),
    help="Never split a cluster at or below this: 5m, 0.005km, 16ft.  [default: 5m]",
)
algorithm_options = several(
    option(
        "Clustering",
        "--algorithm",
        type=click.Choice(list(ALGORITHMS)),
        default="hdbscan",
        help="[default: hdbscan]",
    ),
    option(
        "Clustering",
        "--xi",
        type=float,
        metavar="X",
        help="For optics: how steep a cluster's edge must be.  [default: 0.05]",
    ),
)
position_options = several(
    column_option(
        "Input",
        "--lat",
        "Latitude, y or northing: a name, a path such as gps.lat, or a position from 1.  "
        "[default: found by name]",
    ),
    column_option("Input", "--lon", "Longitude, x or easting, likewise."),
    choice_option("order", "Of the two numbers in one column, or in a geometry."),
    choice_option("unit", f"Of the angles: {', '.join(UNITS)}.", metavar="UNIT"),
    option(
        "Input",
        "--hemisphere",
        metavar="NW|COL,COL|signed",
        help="For all rows; or the two columns that say it; or as the numbers' signs say.",
    ),
    option(
        "Input",
        "--crs",
        metavar="CRS",
        help="The input's coordinate system, such as EPSG:27700.  [default: its own, or WGS 84]",
    ),
    column_option(
        "Input",
        "--layer",
        "Where the rows are: a layer, a sheet, a key in JSON, or files in an archive or folder.",
        "NAME",
    ),
    option("Input", "--encoding", metavar="NAME", help="Of a text input.  [default: detected]"),
    option("Input", "--separator", metavar="CHAR", help="Between cells.  [default: detected]"),
    choice_option("decimal", "The decimal mark. The other then sets off thousands."),
    choice_option("multiline", "Whether a quoted cell may run over several lines."),
    option(
        "Input",
        "--keep-round",
        is_flag=True,
        help="Take 0,0 and other suspiciously round positions for true places.",
    ),
    option("Input", "--strict", is_flag=True, help="Fail on a row without a usable position."),
    option(
        "Input",
        "--allow-empty",
        is_flag=True,
        help="Let an input without rows replace earlier results.",
    ),
)
row_options = several(
    column_option("Input", "--weight", "A row counts as this many points."),
    column_option("Input", "--by", "Cluster each group of rows alone."),
)
time_options = several(
    column_option(
        "Columns", "--time", "The time, or DATE,TIME for two columns.  [default: found by name]"
    ),
    option(
        "Columns",
        "--date-order",
        type=click.Choice(DATE_ORDERS),
        help="For dates such as 03/04/2026.",
    ),
    option(
        "Columns",
        "--timezone",
        metavar="NAME",
        help="For days and hours.  [default: the times as written]",
    ),
)
format_option = option(
    "Output",
    "--format",
    "format_name",
    type=Format(list(EXTENSIONS)),
    help="[default: by extension; geojson for -]",
)
running_options = several(
    option(
        "Running",
        "--threads",
        type=click.IntRange(1, MOST_THREADS),
        metavar="N",
        help="[default: the usable cores]",
    ),
    option("Running", "-q", "--quiet", is_flag=True, help="Print only warnings and errors."),
)


def parameters_from(options: dict[str, Any], **instead: Any) -> Parameters:
    """The checked clustering options."""
    given = {name: options[name] for name in Parameters._fields if name in options}
    with options_as_typed(Parameters._fields):
        return check_parameters(**given | instead)


@contextlib.contextmanager
def options_as_typed(keywords: tuple[str, ...]) -> Iterator[None]:
    """The checks speak of Python's keywords, such as min_pts. People here have typed --min-pts."""
    try:
        yield
    except ParameterError as error:
        pattern = rf"(?<!\S)({'|'.join(keywords)})(?!\S)"
        message = re.sub(pattern, lambda name: "--" + name[0].replace("_", "-"), str(error))
        raise ParameterError(message) from None


def eps_values(options: dict[str, Any]) -> list[float] | None:
    """The checked lengths of a list given as --eps."""
    return options["eps"] and [parameters_from(options, eps=eps).eps for eps in options["eps"]]
