"""Writes the sample town's tracks. From the root: python -m sample_data.generate_tracks"""

import numpy as np
import pyarrow as pa
import pyarrow.csv

from benchmarks.track_log import bus_run, journey
from sample_data.generate import HERE, in_degrees

# Metres east along the main street: two kerbs and the station, and a traffic light.
STOPS, LIGHT = (-150, 0, 155), -65
INTERVAL_S, HEADWAY_S = 5, 900


def main():
    rng, runs = np.random.default_rng(3), []
    for run in range(32):
        bus = run % 4  # the even ones run east
        path = journey(bus_run(rng, STOPS, [LIGHT], way=1 - 2 * (bus % 2)))
        at = np.arange(0, len(path.east), INTERVAL_S)
        metres = rng.normal(np.column_stack([path.east[at], path.north[at]]), 1.5)
        seconds = 7 * 3600 + run // 2 * HEADWAY_S + bus % 2 * 240 + at
        times = np.datetime_as_string(np.datetime64("2026-03-02") + seconds.astype("m8[s]"))
        names = [f"bus {bus + 1}"] * len(at)
        runs.append(pa.table({"vehicle": names, "time": times, **in_degrees(metres)}))
    fixes = pa.concat_tables(runs).sort_by("time")
    pyarrow.csv.write_csv(
        fixes, HERE / "tracks.csv", pyarrow.csv.WriteOptions(quoting_style="none")
    )


if __name__ == "__main__":
    main()
