"""From 1M to 50M rows, on one machine and on Dask. It needs 12 GB of memory and 20 GB of disk."""

import contextlib
import json
import logging
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import distributed
import psutil
import pyarrow.parquet as pq

from benchmarks import inputs
from benchmarks.harness import DATA, HDBGEO, command, markdown
from benchmarks.track_log import FIXES_PER_ROUND, fleet_log

MILLION = 1_000_000
BUSES = MILLION // FIXES_PER_ROUND
OUTPUTS = "--centroids", "stops.parquet", "--summary", "summary.json"
STOPS_OUTPUTS = "--stops", "stops.parquet", "--stays", "stays.parquet", "--summary", "summary.json"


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
        with two_workers() as cluster:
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


def tracks():
    """Each file has a million fixes, from all 2,000 buses."""
    for millions in 5, 50:
        files = [
            inputs.stored(f"fleet-{number:02}.parquet", partial(fleet_log, BUSES, number))
            for number in range(millions)
        ]
        job = *HDBGEO, "stops", *files, *STOPS_OUTPUTS
        alone = command(*job, "-o", "labeled.parquet")
        expected = stops_results("labeled.parquet")
        with two_workers() as cluster, killing_a_worker(cluster):
            spread = command(*job, "-o", "labeled", "--scheduler", cluster.scheduler_address)
        assert stops_results("labeled") == expected
        summary = json.loads((DATA / "out" / "summary.json").read_text())
        yield {
            "fixes": f"{millions}M",
            "stays": summary["visits"],
            "one machine, s": alone.seconds,
            "one machine's peak, MB": round(alone.megabytes),
            "Dask, s": spread.seconds,
            "worker peak, MB": round(summary["dask"]["worker_peak_bytes"] / 1e6),
            "client peak, MB": round(spread.megabytes),
            "scratch, MB": round(summary["dask"]["scratch_bytes"] / 1e6),
        }


def stops_results(rows):
    out = DATA / "out"
    labels = pq.read_table(out / rows, columns=["time", "lat", "stop_id", "walk_m"])
    return (out / "stops.parquet").read_bytes(), pq.read_table(out / "stays.parquet"), labels


def two_workers():
    return distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        memory_limit="2GB",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        silence_logs=logging.ERROR,
    )


@contextlib.contextmanager
def killing_a_worker(cluster):
    """Once the first stays are found. Dask then starts another in its place."""
    is_over, worker = threading.Event(), psutil.Process(cluster.workers[0].pid)

    def kill():
        while not is_over.wait(0.05):
            if any((DATA / "out").glob(".*/*-stay_of")):
                worker.kill()
                return True
        return False

    with ThreadPoolExecutor(1) as thread:
        was_killed = thread.submit(kill)
        try:
            yield
        finally:
            is_over.set()
    assert was_killed.result()


def main():
    markdown("One machine", one_machine())
    markdown("Two Dask workers", on_dask())
    markdown("Stops from many fixes", tracks())
