"""Input files for the benchmarks, made once."""

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from benchmarks.harness import DATA, public
from benchmarks.ride_log import ride_log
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
        if name.endswith(".csv"):
            pyarrow.csv.write_csv(table, partial)
        elif name.endswith(".parquet"):
            pq.write_table(table, partial)
        else:
            positions = Positions(table["lat"].to_numpy(), table["lon"].to_numpy())
            layer = Layer("rides", table.drop_columns(["lat", "lon"]), positions)
            with running(None), open(partial, "wb") as file:
                write_layers([layer], format_of(name), name, file, print)
        partial.rename(path)
    return path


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
