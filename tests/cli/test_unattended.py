"""Faults that a job under cron meets, each in a real process."""

import os
import shutil
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pyarrow.csv
import pytest

from benchmarks.ride_log import ride_log
from hdbgeo.machine import usable_cores
from tests.places import ROOT, SAMPLE
from tests.program import (
    BARE_ENVIRONMENT,
    COMMAND,
    features,
    hdbgeo,
    link,
    not_on_windows,
    press_ctrl_c,
    start_job,
)

PICKUPS = SAMPLE / "pickups.csv"


@pytest.fixture
def earlier():
    """Yesterday's outputs. They must be whole, and alone, when the test ends."""
    for name in "a.geojson", "b.geojson":
        Path(name).write_text("yesterday")
    yield ["-o", "a.geojson", "--centroids", "b.geojson"]
    assert {path.name: path.read_text() for path in Path().iterdir()} == dict.fromkeys(
        ["a.geojson", "b.geojson"], "yesterday"
    )


def limit(kind, value):
    resource = pytest.importorskip("resource", reason="Windows has no ulimit")
    return {"preexec_fn": lambda: resource.setrlimit(getattr(resource, kind), (value, value))}


def test_a_full_disk(earlier):
    done = hdbgeo("cluster", PICKUPS, *earlier, status=1, **limit("RLIMIT_FSIZE", 50_000))
    assert "cannot write a.geojson" in done.stderr
    assert (
        "No space"
        in hdbgeo("cluster", PICKUPS, *earlier, "--summary", "/dev/full", status=1).stderr
    )


def test_running_out_of_memory(earlier):
    endless = {"cwd": os.getcwd(), **limit("RLIMIT_AS", 3 << 30)}
    assert "out of memory" in hdbgeo("cluster", "/dev/zero", *earlier, status=1, **endless).stderr


def stuck_while_writing():
    """A run that has put one output aside, and waits for its reader to take the other."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    process = start_job("cluster", PICKUPS, "-q", "-o", "-", "--centroids", "b.geojson", **pipes)
    process.stdout.read(10)
    assert len(list(Path().glob(".b.geojson.*"))) == 1
    return process


def test_ctrl_c_stops_and_cleans_up(earlier):
    with stuck_while_writing() as process:
        press_ctrl_c(process)
        assert process.wait(30) == 130 and process.stderr.read() == b""


@not_on_windows("signals between processes")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_stops_and_cleans_up(earlier, name):
    number = getattr(signal, name)
    with stuck_while_writing() as process:
        process.send_signal(number)
        assert process.wait(30) == 128 + number and process.stderr.read() == b""


def test_a_closed_pipe_ends_silently(earlier):
    with stuck_while_writing() as process:
        process.stdout.close()
        assert process.wait(30) == 141 and process.stderr.read() == b""


def test_the_next_run_clears_what_a_kill_left(earlier):
    with stuck_while_writing() as process:
        hdbgeo("cluster", "missing.csv", *earlier, status=1)
        assert len(os.listdir()) == 3  # a live run's file is left alone
        process.kill()
    hdbgeo("cluster", "missing.csv", *earlier, status=1)


@pytest.mark.parametrize("make_link", [os.link, link])
def test_an_input_is_never_an_output(make_link):
    shutil.copy(PICKUPS, "in.csv")
    make_link("in.csv", "link.csv")
    for name in "./in.csv", "link.csv":
        assert (
            "both an input and an output"
            in hdbgeo("cluster", "in.csv", "-o", name, status=2).stderr
        )
    with open("in.csv") as redirected:
        assert (
            subprocess.run([*COMMAND, "cluster", "-", "-o", "in.csv"], stdin=redirected).returncode
            == 2
        )
    assert Path("in.csv").read_bytes() == PICKUPS.read_bytes()


@not_on_windows("modes or FIFOs")
def test_links_modes_pipes_and_devices():
    Path("real.geojson").touch(0o640)
    os.symlink("real.geojson", "link.geojson")
    os.mkfifo("pipe")
    with subprocess.Popen(["cat", "pipe"], stdout=subprocess.PIPE) as reader:
        hdbgeo(
            "cluster",
            "/dev/stdin",
            "-o",
            "link.geojson",
            "--centroids",
            "pipe",
            "--summary",
            "/dev/null",
            "--footprints",
            "new.csv",
            stdin=PICKUPS.read_bytes(),
            umask=0o077,
        )
        assert len(features(reader.stdout.read())) == 14
    assert os.path.islink("link.geojson") and len(features("real.geojson")) == 1100
    assert [stat.S_IMODE(os.stat(name).st_mode) for name in ("real.geojson", "new.csv")] == [
        0o640,
        0o600,
    ]
    assert stat.S_ISFIFO(os.stat("pipe").st_mode)


def test_the_compile_cache_through_races_damage_and_upgrades():
    shutil.copytree(ROOT / "hdbgeo", "hdbgeo")  # `python -m` finds this copy first
    environment = BARE_ENVIRONMENT | {"HDBGEO_CACHE": os.path.abspath("cache")}
    arguments = [*COMMAND, "cluster", PICKUPS, "-o", "-"]
    racing = [
        subprocess.Popen(arguments, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        for _ in range(2)
    ]
    (expected, said), (other, also_said) = (process.communicate() for process in racing)
    assert (
        expected == other and len(features(expected)) == 1100 and b"compiling" in said + also_said
    )

    warm = subprocess.run(
        [sys.executable, "-X", "importtime", *arguments[1:]], env=environment, capture_output=True
    )
    assert (
        warm.stdout == expected and b"numba" not in warm.stderr and b"compiling" not in warm.stderr
    )

    for path, keep in zip(sorted(Path("cache").glob("*/*_e*")), (0, 40, -1), strict=False):
        path.write_bytes(path.read_bytes()[:keep])
    mended = hdbgeo(*arguments[3:], env=environment)
    assert mended.stdout == expected and "compiling" in mended.stderr

    helper = Path("hdbgeo/core/levels.py")  # inlined into kernels of other files
    helper.write_text(
        helper.read_text().replace("return np.rint(distance * ", "return np.rint(2 * distance * ")
    )
    assert hdbgeo(*arguments[3:], env=environment).stdout != expected


def test_no_home_and_nothing_writable():
    """Root may write anywhere, so the home is a place where no folder can be."""
    environment = BARE_ENVIRONMENT | {"HOME": "/dev/null", "PYTHONDONTWRITEBYTECODE": "1"}
    done = hdbgeo("cluster", PICKUPS, "-q", "-o", "-", env=environment)
    assert len(features(done.stdout)) == 1100 and done.stderr == "" and os.listdir() == []


def test_an_empty_environment():
    assert len(features(hdbgeo("cluster", PICKUPS, "-o", "-", env=BARE_ENVIRONMENT).stdout)) == 1100


@pytest.mark.parametrize(
    ("files", "capped"),
    [
        ({"cpu.max": "50000 100000\n"}, True),
        ({"cpu.max": "max 100000\n"}, False),
        ({"cpu/cpu.cfs_quota_us": "100000\n", "cpu/cpu.cfs_period_us": "100000\n"}, True),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, False),
    ],
)
def test_a_containers_quota_caps_the_threads(files, capped):
    os.mkdir("cpu")
    for name, text in files.items():
        Path(name).write_text(text)
    assert usable_cores(Path.cwd()) == (1 if capped else usable_cores(Path("none")))


def test_a_geopackage_that_another_program_has_open_is_not_replaced():
    for name in "out.gpkg", "out.gpkg-wal":
        Path(name).write_text("in use")
    assert "another program" in hdbgeo("cluster", PICKUPS, "-o", "out.gpkg", status=1).stderr
    assert Path("out.gpkg").read_text() == "in use"


def test_columns_too_large_to_hold_are_read_again():
    script = "import hdbgeo.jobs.cluster as job, hdbgeo.__main__ as program\n"
    script += "job._MOST_HELD_BYTES = 0; program.main()"
    arguments = ["cluster", PICKUPS, "-o", "-"]
    assert (
        subprocess.check_output([sys.executable, "-c", script, *arguments])
        == hdbgeo(*arguments).stdout
    )


@not_on_windows("ulimit")
@pytest.mark.parametrize("megabytes", [300, 700, 750, 800])
def test_a_limit_on_address_space_ends_in_the_result_or_names_memory(megabytes):
    pyarrow.csv.write_csv(ride_log(300_000)[0], "in.csv")
    hdbgeo("cluster", "in.csv", "--centroids", os.devnull)  # compiling needs far more
    limited = ["bash", "-c", f'ulimit -v {megabytes}000; exec "$@"', "-", *COMMAND]
    done = subprocess.run([*limited, "cluster", "in.csv", "--threads", "2"], capture_output=True)
    if done.returncode:
        assert done.returncode == 1 and b"out of memory" in done.stderr
    assert len(os.listdir()) == (1 if done.returncode else 3)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere all names are Unicode")
@pytest.mark.parametrize("folder", ["l\udce9", "a!b"])
def test_gdal_formats_in_a_folder_that_gdal_cannot_name(folder):
    os.mkdir(folder)
    both = f"{folder}/both.gpkg"
    hdbgeo("cluster", PICKUPS, "-o", both, "--centroids", both, "--footprints", f"{folder}/a.fgb")
    assert sorted(os.listdir(folder)) == ["a.fgb", "both.gpkg"]
