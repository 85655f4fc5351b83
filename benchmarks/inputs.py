"""Input files for the benchmarks, made once."""

from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from benchmarks.harness import DATA, public
from benchmarks.ride_log import ride_log
from benchmarks.track_log import FIXES_PER_ROUND, fleet_log
from hdbgeo.formats.names import format_of
from hdbgeo.formats.write.layers import write_layers
from hdbgeo.formats.write.records import Layer
from hdbgeo.native.threads import running
from hdbgeo.positions.records import Positions

REAL = {
    "Santiago": "santiago_taxi_pickups",
    "Austin": "austin_bus_pings",
    "GeoNames": "geonames_cities500",
}


def real(name):
    """Latitudes and longitudes of a public set, without its rows at 0,0."""
    table = pq.read_table(public(f"real/{REAL[name]}.parquet"))
    lat, lon = table["lat"].to_numpy(), table["lon"].to_numpy()
    return lat[lat != 0], lon[lat != 0]


def stored(name, make_table):
    path = DATA / name
    if not path.exists():
        DATA.mkdir(parents=True, exist_ok=True)
        table, partial = make_table(), DATA / "partial"
        if name.endswith((".csv", ".csv.gz")):
            with pa.output_stream(partial, "gzip" if name.endswith(".gz") else None) as file:
                pyarrow.csv.write_csv(table, file)
        elif name.endswith(".zip"):
            with ZipFile(partial, "w", ZIP_DEFLATED) as archive, archive.open("a.csv", "w") as file:
                pyarrow.csv.write_csv(table, file)
        elif name.endswith(".gpx"):
            partial.write_text(_as_gpx(table))
        elif name.endswith(".parquet"):
            pq.write_table(table, partial)
        else:
            positions = Positions(table["lat"].to_numpy(), table["lon"].to_numpy())
            layer = Layer("rides", table.drop_columns(["lat", "lon"]), positions)
            with running(None), open(partial, "wb") as file:
                write_layers([layer], format_of(name), name, file, print)
        partial.rename(path)
    return path


def _as_gpx(fixes):
    tracks = [
        f"<trk><name>{name}</name><trkseg>"
        + "\n".join(
            f'<trkpt lat="{fix.lat}" lon="{fix.lon}"><time>{fix.time.isoformat()}</time></trkpt>'
            for fix in own.itertuples()
        )
        + "</trkseg></trk>"
        for name, own in fixes.to_pandas().groupby("vehicle_id")
    ]
    return f'<gpx version="1.1">{"".join(tracks)}</gpx>'


def tracks(rows, extension, seed):
    name = f"tracks-{rows}-{seed}.{extension}"
    return stored(name, lambda: fleet_log(rows // FIXES_PER_ROUND, seed))


def trips(rows, seed):
    """Each goes to where another ride began."""

    def make_table():
        log = ride_log(rows, seed)[0].select(["time", "lat", "lon"])
        ends = log.select(["lat", "lon"]).take(np.random.default_rng(seed).permutation(rows))
        names = ["pickup_time", "pickup_lat", "pickup_lon", "dropoff_lat", "dropoff_lon"]
        return pa.table([*log.columns, *ends.columns], names)

    return stored(f"trips-{rows}-{seed}.csv", make_table)


def rides(rows, extension, seed=0):
    return stored(f"rides-{rows}-{seed}.{extension}", lambda: ride_log(rows, seed)[0])


def wide(rows):
    """60 columns of numbers and text."""

    def make_table():
        table, rng = ride_log(rows, 8)[0], np.random.default_rng(0)
        for index in range(60 - table.num_columns):
            words = pa.array([f"note {number}" for number in range(99)])
            values = (
                words.take(rng.integers(0, 99, rows)) if index % 2 else rng.random(rows).round(3)
            )
            table = table.append_column(f"extra_{index}", pa.array(values))
        return table

    return stored(f"wide-{rows}.csv", make_table)
