"""How fast the stays of a pandas frame are found, beside other trajectory tools."""

import sys
import warnings
from functools import partial
from pathlib import Path

import hdbgeo
from benchmarks.harness import HDBGEO, call, command, markdown, public, side_by_side
from benchmarks.track_peers import PEERS, RADII_AND_SECONDS, log_of

PART_ROWS = 20_000  # the slower peers would take many minutes for the whole


def race(name, log, peer):
    ours, theirs = side_by_side(
        partial(call, partial(hdbgeo.find_stays, log)),
        partial(call, partial(PEERS[peer], log, *RADII_AND_SECONDS[0])),
        rounds=7 if peer == "fastmob" else 2,
    )
    return {
        "fixes": name,
        "peer": peer,
        "hdbgeo, s": ours.seconds,
        "peer, s": theirs.seconds,
        "times as fast": theirs.seconds / ours.seconds,
    }


def whole_job():
    path, peer = public("tracks/warsaw.parquet"), Path(__file__).with_name("fastmob_job.py")
    ours, theirs = side_by_side(
        partial(command, *HDBGEO, "stops", path, "--stops", "stops.csv"),
        partial(command, sys.executable, peer, path),
        rounds=7,
    )
    yield {
        "hdbgeo, s": ours.seconds,
        "fastmob, s": theirs.seconds,
        "times as fast": theirs.seconds / ours.seconds,
        "hdbgeo, MB": round(ours.megabytes),
        "fastmob, MB": round(theirs.megabytes),
    }


def main():
    if not public("tracks"):
        return
    warnings.simplefilter("ignore")
    by_time = log_of("Warsaw").sort_values("time", kind="stable", ignore_index=True)
    by_vehicle = by_time.sort_values("vehicle_id", kind="stable", ignore_index=True)
    races = [
        ("Warsaw, in order of time", by_time, "fastmob"),
        ("Warsaw, by vehicle", by_vehicle, "fastmob"),
        *((f"the first {PART_ROWS:,} of those", by_vehicle[:PART_ROWS], peer) for peer in PEERS),
    ]
    markdown("Stays, beside peers", (race(*entry) for entry in races))
    markdown("Warsaw, from the file to its stops", whole_job())
