"""Plain Python kernels check their bounds, and compute what machine code does."""

import subprocess
import sys

import numpy as np
import pytest

import hdbgeo
from hdbgeo.native import lanes, plain
from hdbgeo.native.kernel import kernel
from tests.native.modes import needs_compiler
from tests.places import ROOT, SAMPLE, all_of, around, scatter
from tests.program import BARE_ENVIRONMENT
from tests.program import hdbgeo as run


@pytest.fixture
def both_ways(monkeypatch):
    def compare(compute):
        found = []
        for enabled in False, True:
            monkeypatch.setattr(plain, "ENABLED", enabled)
            found.append([np.asarray(values).tobytes() for values in compute()])
        assert found[0] == found[1]

    return compare


@kernel
def _use_lanes(numbers, small, count, out, records):
    a, b = lanes.load(numbers, 0, count, -0.0), lanes.load(numbers, 16, 99, 0.0)
    indices, room = lanes.load(small, 0, 16, 0.0), lanes.scratch(16, np.int32)
    lanes.store(room, 0, 16, indices)
    lanes.store(out[0], 0, count, (a + b) * a / (1.0 - b))
    lanes.store(out[1], 0, 16, lanes.lesser(a, b))
    lanes.store(out[2], 0, 16, lanes.greater(a, b))
    lanes.store(out[3], 0, 16, lanes.where((a < b) | (a >= 1.0) & (b <= 0.5), 3, a))
    lanes.store(out[4], 0, 16, lanes.gather(numbers, indices) + lanes.splat(room[3]))
    lanes.store(out[5], 0, 16, lanes.root(a * a + 2.0))
    out[6, 0], out[6, 1], out[6, 2] = lanes.lowest(a), lanes.highest(a), lanes.total(a)
    out[6, 3], out[6, 4], out[6, 5] = lanes.bits(a == b), lanes.bits(a != b), lanes.lane(a, 5)
    out[6, 6], out[6, 7] = lanes.first_bit(lanes.bits(a > 1.0)), lanes.count_bits(-count)
    out[6, 8] = small[0] * small[1] * 1000  # would overflow an int8
    out[6, 9], out[6, 10] = (
        lanes.match_bytes(small, 1, small[3]),
        lanes.total(lanes.peek(numbers, 3)),
    )
    lanes.copy_bytes(small, 40, small, count // 2)
    out[6, 11] = small[40] + small[71]
    lanes.lower_atomically(out[7], 2, 0.25)
    lanes.store_quad(records, 1, lanes.load_quad(records, 0) * 2.0)


@needs_compiler
@pytest.mark.parametrize("count", [0, 1, 7, 16])
@pytest.mark.parametrize("special", [[], [0.0, -0.0, 1.0, np.inf], [np.nan]])
def test_each_lanes_function_equals_its_instructions(both_ways, count, special):
    rng = np.random.default_rng(count)
    numbers = rng.choice([*rng.normal(size=12), *special * 3], 32)
    small = rng.integers(0, 32, 72, np.int8)

    def compute():
        out, records = np.ones((8, 16)), numbers[:8].reshape(2, 4).copy()
        _use_lanes(numbers, small.copy(), count, out, records)
        return [np.where(np.isnan(values), np.nan, values) for values in (out, records)]

    both_ways(compute)


@needs_compiler
@pytest.mark.parametrize("spread", [60, 3e6])
@pytest.mark.parametrize(
    "parameters",
    [
        {"center": "median"},
        {"center": "medoid", "max_eps": 30},
        {"center": "mean", "min_pts": 45},
        {"center": "medoid", "eps": 3e7},
        {"algorithm": "dbscan"},
        {"algorithm": "optics"},
    ],
    ids=str,
)
def test_results_are_the_same_to_the_bit(both_ways, spread, parameters):
    lat, lon = around((51.5, 9.9), *scatter(np.random.default_rng(3), 200, spread).T)

    def compute():
        result = hdbgeo.cluster(lat, lon, **parameters)
        return all_of(result)

    both_ways(compute)


@needs_compiler
@pytest.mark.parametrize("switch", ["HDBGEO_PLAIN_KERNELS", "NUMBA_DISABLE_JIT"])
def test_the_command_reads_and_writes_the_same_without_compiling(switch, tmp_path):
    environment = BARE_ENVIRONMENT | {
        switch: "1",
        "HDBGEO_CACHE": str(tmp_path / "cache"),
        "PYTHONPATH": str(ROOT),
    }
    (tmp_path / "quoted.csv").write_text(
        'lat,lon,n,note\n1.5,2,-0,"é, ""b"""\n1.5,2,7,c\n', "utf-8"
    )
    run("cluster", SAMPLE / "pickups.csv", "-o", "points.geojson")
    for source in "points.geojson", "quoted.csv":
        arguments = "cluster", source, "-o", "-"
        assert run(*arguments, env=environment).stdout == run(*arguments).stdout
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize(
    "mistake",
    [
        lambda values: values[8],
        lambda values: values[-1],
        lambda values: lanes.peek(values, 0),
        lambda values: values.reshape(2, 4)[1, -1],
        lambda values: lanes.load(values, 0, 9, 0.0),
        lambda values: lanes.load(values, -1, 3, 0.0),
        lambda values: lanes.store(values, 7, 9, lanes.splat(0)),
        lambda values: lanes.gather(values, lanes.splat(-1)),
        lambda values: lanes.load_quad(values.reshape(2, 4), -1),
        lambda values: lanes.lane(lanes.splat(0), 16),
        lambda values: lanes.lower_atomically(values, 0, -1.0),
        lambda values: values[lanes.scratch(4, np.int32)[0]],
    ],
)
def test_mistakes_are_caught(mistake, monkeypatch):
    monkeypatch.setattr(plain, "ENABLED", True)
    with pytest.raises((AssertionError, IndexError)):
        kernel(mistake)(np.zeros(8))


def test_help_imports_no_compiler():
    command = [sys.executable, "-X", "importtime", "-m", "hdbgeo", "--help"]
    imported = subprocess.run(command, capture_output=True, check=True, text=True).stderr
    assert "numba" not in imported and "llvmlite" not in imported
