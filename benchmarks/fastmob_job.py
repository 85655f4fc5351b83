"""From a Parquet file of tracks to a file of stops with fastmob: its stays, then its clustering."""

import sys

import pandas
from fastmob.preprocessing import cluster, stay_locations

NAMES = {"datetime_col": "time", "lat_col": "lat", "lng_col": "lon"}


def main(path):
    log = pandas.read_parquet(path, columns=["vehicle_id", "time", "lat", "lon"])
    stays = stay_locations(log, 10 / 60, 0.015, uid_col="vehicle_id", **NAMES)
    # It clusters each vehicle's stays apart, unless they all have the same one.
    labeled = cluster(stays.assign(vehicle_id=0), 0.01, 4, uid_col="vehicle_id", **NAMES)
    labeled.groupby("cluster")[["lat", "lon"]].median().to_csv("stops.csv")


if __name__ == "__main__":
    main(sys.argv[1])
