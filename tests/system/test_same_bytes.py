"""An emulated platform, which HDBGEO_TEST_PLATFORM names, writes the same bytes as this one."""

import gzip
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from tests.places import ROOT, SAMPLE
from tests.program import COMMAND

PLATFORM = os.environ.get("HDBGEO_TEST_PLATFORM", "")
pytestmark = pytest.mark.skipif(not PLATFORM, reason="make test-windows and test-arm run this")

JOBS = {
    "cluster": [
        "cluster pickups.csv -o a.geojson --centroids b.csv --footprints c.parquet",
    ],
    "pickups": [
        "stops pickups.parquet --timezone Europe/Berlin --name place --registry r.geojson -o a.csv"
        " --stops b.xlsx --counts b.xlsx --footprints c.fgb --map d.html",
        "snap requests.csv --to r.geojson -o e.geojsonl.gz",
    ],
    "tracks": ["stops tracks.csv --stops a.txt --stays b.geojson"],
    "sweep": ["sweep pickups.geojson -o a.csv"],
}


def content(path):
    """The headers of zip and gzip name the system that wrote them."""
    if path.suffix == ".xlsx":
        with zipfile.ZipFile(path) as archive:
            return [(name, archive.read(name)) for name in archive.namelist()]
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def files_written(command, job, folder):
    shutil.copytree(SAMPLE, folder)
    for line in job:
        done = subprocess.run(
            [*command, *line.split()], cwd=folder, capture_output=True, text=True, timeout=900
        )
        assert done.returncode == 0, done.stderr
    new = set(os.listdir(folder)) - set(os.listdir(SAMPLE))
    return {name: content(Path(folder, name)) for name in new}


@pytest.mark.parametrize("job", JOBS)
def test_the_outputs_are_the_same(job):
    here = files_written(COMMAND, JOBS[job], "here")
    there = files_written([ROOT / ".ci/python-on", PLATFORM, *COMMAND[1:]], JOBS[job], "there")
    assert here and here.keys() == there.keys()
    assert [name for name in here if here[name] != there[name]] == []
