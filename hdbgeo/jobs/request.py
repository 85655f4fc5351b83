"""What a command was asked for."""

import datetime
from typing import NamedTuple, Protocol

from hdbgeo.errors import ParameterError
from hdbgeo.formats.names import EXTENSIONS, WITH_LAYERS, format_of, split_name
from hdbgeo.formats.paths import is_stream
from hdbgeo.formats.staging import Staging
from hdbgeo.reading import ReadOptions


class Report(Protocol):
    """Where a job's messages go."""

    warnings: list[str]

    def warn(self, message: str) -> None: ...
    def say(self, message: str) -> None: ...
    def finish(self) -> None: ...
    def costs(self) -> dict[str, dict[str, float]]: ...


class Job(NamedTuple):
    inputs: tuple[str, ...]
    reading: ReadOptions
    report: Report
    staging: Staging
    allow_empty: bool = False


class Target(NamedTuple):
    path: str
    format: str


class Outputs(NamedTuple):
    labeled: Target | None = None
    stops: Target | None = None  # or, for `cluster`, the centroids
    footprints: Target | None = None
    stays: Target | None = None
    flows: Target | None = None
    counts: Target | None = None
    map: str | None = None
    summary: str | None = None
    registry: str | None = None
    map_points: bool = False
    basemap: bool = False
    are_defaults: bool = False  # the user has named none
    date: datetime.date | None = None  # these two are for the registry
    replace: bool = False

    def paths(self) -> list[str]:
        """A file with several layers is named once."""
        tables: list[Target] = []
        for target in (
            self.labeled,
            self.stops,
            self.footprints,
            self.stays,
            self.flows,
            self.counts,
        ):
            if target and not (target in tables and target.format in WITH_LAYERS):
                tables.append(target)
        others = self.map, self.summary, self.registry
        return [*(target.path for target in tables), *filter(None, others)]


def target_for(path: str, chosen: str | None) -> Target:
    name = chosen or format_of(path)
    if name is None and not is_stream(path):
        known = ", ".join(extensions[0] for extensions in EXTENSIONS.values())
        raise ParameterError(
            f"what format is {path}? End its name in one of {known}, or pass --format"
        )
    if split_name(path)[2] and name in ("parquet", "gpkg", "fgb", "xlsx"):
        raise ParameterError(f"{path}: only text formats can be compressed")
    return Target(path, name or "geojson")
