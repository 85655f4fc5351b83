"""Runs hdbgeo as a user does."""

import csv
import io
import json
import subprocess
import sys
from pathlib import Path

COMMAND = [sys.executable, "-m", "hdbgeo"]


def hdbgeo(*args, status=0, stdin=b"", **settings):
    """The finished process, with standard error as text."""
    done = subprocess.run(
        [*COMMAND, *map(str, args)], input=stdin, capture_output=True, timeout=300, **settings
    )
    done.stderr = done.stderr.decode()
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr and "unexpected" not in done.stderr, done.stderr
    return done


def strict_json(text):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


def features(source):
    return strict_json(source if isinstance(source, bytes) else Path(source).read_bytes())[
        "features"
    ]


def properties(source, name):
    return [feature["properties"][name] for feature in features(source)]


def csv_rows(source):
    data = source if isinstance(source, bytes) else Path(source).read_bytes()
    return list(csv.DictReader(io.StringIO(data.decode(), newline="")))


def write_csv(path, **columns):
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return path
