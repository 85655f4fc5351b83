"""`hdbgeo cluster`."""

import os
from typing import TYPE_CHECKING, Any

import click

from hdbgeo.cli import options as shared
from hdbgeo.cli.options import FILE, option
from hdbgeo.cli.process import run_job
from hdbgeo.errors import ParameterError, require_extra
from hdbgeo.formats.names import EXTENSIONS, format_of, split_name

if TYPE_CHECKING:
    from hdbgeo.jobs.request import Job, Outputs

_OUTPUTS = ("output", "centroids", "footprints", "map", "summary", "registry")
_EXAMPLES = """\b
Examples:
  hdbgeo cluster pickups.csv --min-pts 4 --eps 5m
  hdbgeo cluster pickups.csv --max-eps 25m --centroids stops.txt --map stops.html
  zcat log.csv.gz | hdbgeo cluster - --format csv > labeled.csv
  hdbgeo cluster today.parquet -q --registry stops.geojson -o labeled.parquet
  hdbgeo cluster rides/ --max-eps 50m --scheduler local -o labeled/
"""


@click.command(cls=shared.Command, epilog=_EXAMPLES)
@shared.inputs
@shared.eps_option
@shared.tree_options
@shared.algorithm_options
@shared.position_options
@shared.row_options
@option("Output", "-o", "--output", type=FILE, metavar="FILE", help="The labeled points.")
@option(
    "Output",
    "--centroids",
    type=FILE,
    metavar="FILE",
    help="A point for each cluster. A name ending in .txt gives GTFS stops.",
)
@option("Output", "--footprints", type=FILE, metavar="FILE", help="A polygon for each cluster.")
@option(
    "Output", "--map", type=FILE, metavar="FILE.html", help="An interactive map that works offline."
)
@option(
    "Output",
    "--map-points",
    is_flag=True,
    help="Put the single points in the map. They may be personal data.",
)
@option(
    "Output",
    "--basemap",
    is_flag=True,
    help="Show streets in the map. Their server, OpenFreeMap, sees where you look.",
)
@option("Output", "--summary", type=FILE, metavar="FILE.json", help="The run, for machines.")
@option(
    "Output",
    "--registry",
    type=FILE,
    metavar="FILE.geojson",
    help="Keeps stop ids from run to run; read, then updated.",
)
@shared.format_option
@option("Running", "--scheduler", metavar="ADDRESS|local", help="Run on Dask. Needs --max-eps.")
@shared.running_options
def cluster(**options: Any) -> None:
    """Label each point with its stop, and find the stops' centres.

    INPUT is a CSV, Excel, JSON, GeoJSON, Parquet, GeoPackage, Shapefile, FlatGeobuf, GPX or KML
    file, a zip archive or a folder of those, or - for standard input. Several are clustered as one.

    With no output named, NAME.labeled.geojson and NAME.centroids.geojson are written into the
    current folder. Otherwise only the named outputs are; one of them may be -.
    """
    parameters = shared.parameters_from(options)
    if (options["map_points"] or options["basemap"]) and not options["map"]:
        raise ParameterError("--map-points and --basemap need --map FILE.html")

    def work(job: "Job") -> None:
        if options["scheduler"]:
            require_extra("distributed", "dask")
            from hdbgeo.jobs.distributed import cluster_on_dask

            cluster_on_dask(
                job, parameters, _outputs(options), options["scheduler"], options["threads"]
            )
        else:
            from hdbgeo.jobs.cluster import cluster

            cluster(job, parameters, _outputs(options))

    run_job(options, work)


def _outputs(options: dict[str, Any]) -> "Outputs":
    from hdbgeo.formats.paths import is_stream
    from hdbgeo.jobs.request import Outputs, Target, target_for

    chosen = options["format_name"]
    if "" in (options[name] for name in _OUTPUTS):
        raise ParameterError("an output's name is empty")
    if not any(options[name] for name in _OUTPUTS):
        options = options | _default_names(options)
    labeled, centroids, footprints, page, summary, registry = (options[name] for name in _OUTPUTS)
    if registry and (is_stream(registry) or not registry.lower().endswith(EXTENSIONS["geojson"])):
        raise ParameterError("--registry must be a file whose name ends in .geojson")

    def side(path: str | None) -> Target | None:
        return target_for(path, format_of(path) or chosen) if path else None

    if labeled and options["scheduler"]:
        leading = Target(labeled, chosen or format_of(labeled) or "parquet")
    else:
        leading = labeled and target_for(labeled, chosen)
    is_gtfs = centroids and split_name(centroids)[1] == ".txt"
    return Outputs(
        leading,
        Target(centroids, "gtfs") if is_gtfs else side(centroids),
        side(footprints),
        page,
        summary,
        registry,
        options["map_points"],
        options["basemap"],
    )


def _default_names(options: dict[str, Any]) -> dict[str, str]:
    first = options["inputs"][0]
    if first == "-":
        return {"output": "-"}
    stem, extension = (
        split_name(os.path.abspath(first))[0],
        EXTENSIONS[options["format_name"] or "geojson"][0],
    )
    return {
        "output": f"{stem}.labeled{'' if options['scheduler'] else extension}",
        "centroids": f"{stem}.centroids{extension}",
    }
