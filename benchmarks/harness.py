"""Timing, inputs and tables for the benchmarks."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

DATA = Path(os.environ.get("HDBGEO_BENCH_DATA") or Path(__file__).parent / ".data")
DOCS = Path(__file__).parent.parent / "docs"
HDBGEO = [sys.executable, "-m", "hdbgeo"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float = 0


def public(name):
    """A public data file, or None without HDBGEO_TEST_DATA."""
    folder = os.environ.get("HDBGEO_TEST_DATA")
    return folder and Path(folder).resolve() / name


def call(function):
    start = time.perf_counter()
    function()
    return Cost(time.perf_counter() - start)


# A child's peak memory starts from its parent's, so a small process stands in between.
_MEASURE = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6)
sys.exit(status != 0)
"""


def command(*arguments, **environment):
    """Runs in an empty folder, so that no run pays for removing another's files."""
    folder = DATA / "out"
    subprocess.run(["rm", "-rf", folder], check=True)
    folder.mkdir(parents=True)
    done = subprocess.run(
        [sys.executable, "-c", _MEASURE, *map(str, arguments)],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise RuntimeError(done.stderr)
    return Cost(*map(float, done.stdout.split()))


def side_by_side(*contenders, rounds=5):
    """The best of each. They take turns, so that a noisy minute hits all alike."""
    return [
        min(costs)
        for costs in zip(*([run() for run in contenders] for _ in range(rounds)), strict=True)
    ]


def markdown(title, rows):
    """Print a table. With --record, it also replaces the one between this title's markers."""
    print(f"\n### {title}\n")
    table = ""
    for row in rows:
        head = "" if table else f"| {' | '.join(row)} |\n{'|---' * len(row)}|\n"
        lines = f"{head}| {' | '.join(map(_cell, row.values()))} |\n"
        print(lines, end="", flush=True)
        table += lines
    for page in DOCS.glob("*.md") if "--record" in sys.argv else []:
        page.write_text(with_table(page.read_text(), title, table))


def with_table(text, title, table):
    """Only what stands between a table's own markers is replaced, so prose never is."""
    section = rf"(<!-- table: {re.escape(title)} -->\n).*?(<!-- end -->)"
    return re.sub(section, lambda found: f"{found[1]}\n{table}\n{found[2]}", text, flags=re.S)


def _cell(value):
    return (
        f"{value:.3g}"
        if isinstance(value, float)
        else f"{value:,}"
        if isinstance(value, int)
        else value
    )
