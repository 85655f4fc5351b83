"""From 1M to 50M rows, on one machine and on Dask. It needs 12 GB of memory and of disk."""

import json
import logging

import distributed

from benchmarks import inputs
from benchmarks.harness import DATA, HDBGEO, command, markdown

MILLION = 1_000_000
OUTPUTS = "--centroids", "stops.parquet", "--summary", "summary.json"


def one_machine():
    for extension, sizes in ("csv", (1, 10)), ("parquet", (1, 10, 50)):
        for millions in sizes:
            target = "geojson" if extension == "csv" else "parquet"
            arguments = inputs.rides(millions * MILLION, extension), "-o", f"labeled.{target}"
            cost = min(
                command(*HDBGEO, "cluster", *arguments, *OUTPUTS)
                for _ in range(2 if millions < 50 else 1)
            )
            yield {
                "job": f"{extension} to {target}",
                "rows": f"{millions}M",
                "seconds": cost.seconds,
                "peak, MB": round(cost.megabytes),
            }


def on_dask():
    for millions in 10, 50:
        job = (
            *HDBGEO,
            "cluster",
            inputs.rides(millions * MILLION, "parquet"),
            "--max-eps",
            "50m",
            *OUTPUTS,
        )
        alone = command(*job, "-o", "labeled.parquet")
        expected = (DATA / "out" / "stops.parquet").read_bytes()
        with distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            memory_limit="2GB",
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            silence_logs=logging.ERROR,
        ) as cluster:
            tiled = command(*job, "-o", "labeled", "--scheduler", cluster.scheduler_address)
        assert (DATA / "out" / "stops.parquet").read_bytes() == expected
        usage = json.loads((DATA / "out" / "summary.json").read_text())["dask"]
        yield {
            "rows": f"{millions}M",
            "Dask, s": tiled.seconds,
            "one machine, s": alone.seconds,
            "ratio": tiled.seconds / alone.seconds,
            "worker peak, MB": round(usage["worker_peak_bytes"] / 1e6),
            "client peak, MB": round(tiled.megabytes),
            "moved through scratch, MB": round(usage["scratch_bytes"] / 1e6),
            "tiles": usage["tiles"],
            "largest component": usage["largest_component"],
        }


def main():
    markdown("One machine", one_machine())
    markdown("Two Dask workers", on_dask())
