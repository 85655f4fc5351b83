"""Runs hdbgeo as a user does."""

import contextlib
import csv
import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

COMMAND = [sys.executable, "-m", "hdbgeo"]
WINDOWS = sys.platform == "win32"
# An output that passes the checks before the work, and fails when it is written.
FAILING_DEVICE = r"\\.\pipe\hdbgeo-test-nobody-listens" if WINDOWS else "/dev/full"
# What Python needs to start at all.
BARE_ENVIRONMENT = {name: os.environ[name] for name in ["SYSTEMROOT"] if WINDOWS}
_PRESS_CTRL_C = """
import sys, win32api, win32console
win32console.FreeConsole()
win32console.AttachConsole(int(sys.argv[1]))
win32api.SetConsoleCtrlHandler(None, True)
win32console.GenerateConsoleCtrlEvent(0, 0)
"""


def not_on_windows(lacking):
    return pytest.mark.skipif(WINDOWS, reason=f"Windows has no {lacking}")


only_on_windows = pytest.mark.skipif(not WINDOWS, reason="only Windows has this")


def link(target, name):
    """On Windows a link takes a privilege, and Wine only pretends to make one."""
    with contextlib.suppress(OSError):
        os.symlink(target, name)
    if WINDOWS and not os.path.islink(name):
        pytest.skip("no symbolic links can be made here")


def start_job(*args, **settings):
    """A process that `press_ctrl_c` can reach, together with its children."""
    if WINDOWS:
        settings["creationflags"] = subprocess.CREATE_NO_WINDOW  # a console of its own
    else:
        settings["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
        settings["process_group"] = 0
    return subprocess.Popen([*COMMAND, *map(str, args)], **settings)


def press_ctrl_c(process):
    if WINDOWS:
        subprocess.run([sys.executable, "-c", _PRESS_CTRL_C, str(process.pid)], check=True)
    else:
        os.killpg(process.pid, signal.SIGINT)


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
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return path
