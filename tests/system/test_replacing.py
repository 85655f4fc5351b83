"""All outputs or none, whatever the file system allows."""

import errno
import os
import subprocess
import threading
from pathlib import Path

import pytest

from hdbgeo.errors import OutputError, ParameterError
from hdbgeo.formats.paths import check_not_twice
from hdbgeo.formats.staging import Staging
from hdbgeo.system import try_lock
from tests.places import SAMPLE
from tests.program import hdbgeo, only_on_windows, start_job

PICKUPS = SAMPLE / "pickups.csv"


def contents():
    files = (path for path in Path().rglob("*") if path.is_file())
    return {path.as_posix(): path.read_bytes() for path in files}


def write_all(content, files=("a", "b", "c")):
    with Staging() as staging:
        staging.check((), ["parts", *files], folder="parts")
        with staging.folder("parts") as folder:
            Path(folder, "part").write_bytes(content)
        for name in files:
            with staging.file(name) as file:
                file.write(content)
        staging.commit()


def refuse(*_):
    raise OSError(errno.EIO, "refused")


@pytest.mark.parametrize("has_links", [True, False])
@pytest.mark.parametrize("failing", range(6))
def test_a_move_that_fails_takes_back_those_before_it(monkeypatch, failing, has_links):
    write_all(b"old")
    before, outcomes = contents(), iter([os.replace] * failing + [refuse] + [os.replace] * 20)
    monkeypatch.setattr(os, "replace", lambda *names: next(outcomes)(*names))
    if not has_links:
        monkeypatch.setattr(os, "link", refuse)
    with pytest.raises(OutputError, match=r"cannot write .*refused"):
        write_all(b"new", ["a", "fresh", "b", "c"])
    assert contents() == before and len(os.listdir()) == 4
    write_all(b"new")
    assert contents() == before | dict.fromkeys(["a", "b", "c", "parts/part"], b"new")


def test_a_move_that_cannot_be_taken_back_is_named(monkeypatch):
    outcomes = iter([os.replace, os.replace, refuse, refuse])
    monkeypatch.setattr(os, "replace", lambda *names: next(outcomes)(*names))
    with pytest.raises(OutputError, match="cannot take back the new a: refused"):
        write_all(b"new")


@pytest.mark.parametrize("other", ["new-é.csv", "New-É.csv", "New-e\u0301.csv"])
def test_two_names_are_refused_exactly_where_the_drive_takes_them_for_one(other):
    Path("New-é.csv").touch()
    is_one = Path(other).exists()
    os.remove("New-é.csv")
    done = hdbgeo("cluster", PICKUPS, "-o", "New-é.csv", "--centroids", other, status=2 * is_one)
    assert ("two outputs would go to" in done.stderr) == is_one
    assert len(os.listdir()) == (0 if is_one else 2)


def test_files_are_told_apart_on_a_drive_that_does_not_number_them(monkeypatch):
    unnumbered = os.stat_result((os.stat(PICKUPS).st_mode, *[0] * 9))
    with monkeypatch.context() as patch:
        patch.setattr(os, "stat", lambda *_, **__: unnumbered)
        check_not_twice(("a.csv", "b.csv"))
        with pytest.raises(ParameterError):
            check_not_twice(("a.csv", "./a.csv"))


def test_what_may_be_too_new_to_be_held_is_left_alone():
    for name in "new", "old":
        Path(f".a.{name}-file.hdbgeo-tmp").touch()
        Path(f".a.{name}-folder.hdbgeo-tmp").mkdir()
    for path in Path().glob(".a.old*"):
        os.utime(path, (1e9, 1e9))
    with Staging() as staging:
        staging.check((), ["a"])
    assert sorted(os.listdir()) == [".a.new-file.hdbgeo-tmp", ".a.new-folder.hdbgeo-tmp"]


def test_a_lock_has_one_holder_and_leaves_nothing():
    for _ in range(2):
        unlock = try_lock("lock")
        assert try_lock("lock") is None
        unlock()
        assert os.listdir() == []


@only_on_windows
@pytest.mark.parametrize("held", ["b", "parts/part"])
def test_an_output_that_is_open_is_refused_before_the_work(held):
    write_all(b"old")
    with open(held), Staging() as staging, pytest.raises(OutputError, match="another program"):
        staging.check((), ["parts", "a", "b"], folder="parts")


@only_on_windows
def test_an_output_that_is_opened_during_the_work_keeps_all_as_they_were():
    hdbgeo("cluster", PICKUPS, "--registry", "r.geojson", "--date", "2026-01-01")
    Path("b.csv").write_text("old")
    Path("c.csv").write_text("old")
    before = contents()
    outputs = [
        "--registry",
        "r.geojson",
        "-o",
        "-",
        "--centroids",
        "b.csv",
        "--footprints",
        "c.csv",
    ]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with start_job("cluster", "-", "--eps", "50m", "--replace", *outputs, **pipes) as job:
        # More than a pipe holds, so this returns once the job has made its checks and reads.
        job.stdin.write(PICKUPS.read_bytes() + b"\n" * 1_000_000)
        with open("c.csv"):
            printed, said = job.communicate(timeout=200)
    assert job.returncode == 1 and b"c.csv: it is open in another program" in said
    assert printed == b"" and contents() == before


@only_on_windows
def test_a_short_look_by_another_program_is_waited_for():
    write_all(b"old")
    threading.Timer(0.2, open("b").close).start()  # noqa: SIM115
    write_all(b"new")
    assert Path("b").read_bytes() == b"new"


@only_on_windows
def test_a_colon_would_hide_the_output_in_another_file():
    with Staging() as staging, pytest.raises(OutputError, match="allows no : in a name"):
        staging.check((), ["stops-12:00.csv"])
    assert os.listdir() == []
