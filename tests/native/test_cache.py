"""Cached machine code is that of the source, whatever else changes. Each test has a copy of it."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.native.modes import needs_compiler
from tests.places import ROOT
from tests.program import BARE_ENVIRONMENT

pytestmark = needs_compiler

CONSTANTS = """
from typing import NamedTuple
FACTOR = 2
OFFSET = 100
UNUSED = 0
class Pair(NamedTuple):
    left: int
    right: int
"""
KERNELS = """
from hdbgeo import constants
from hdbgeo.constants import FACTOR, Pair
from hdbgeo.native.kernel import inline, kernel

@inline
def scaled(value):
    return value * FACTOR

@kernel
def answer(pair):
    return scaled(pair.left) + constants.OFFSET
"""
IMPORT = "import sys, pathlib; from hdbgeo.example import answer, Pair\n"
CALL = "print(answer(Pair(3, 4)), 'compiled' if 'numba' in sys.modules else 'cached')\n"


@pytest.fixture(autouse=True)
def package(in_an_empty_folder):
    shutil.copytree(ROOT / "hdbgeo", "hdbgeo", ignore=shutil.ignore_patterns("__pycache__"))
    Path("hdbgeo/constants.py").write_text(CONSTANTS)
    Path("hdbgeo/example.py").write_text(KERNELS)


def python(script, cache="cache", **environment):
    environment |= BARE_ENVIRONMENT | {"HDBGEO_CACHE": str(Path(cache).absolute())}
    done = subprocess.run(
        [sys.executable, "-Bc", script], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def editing(name, old, new):
    assert old in Path("hdbgeo", name).read_text()
    return (
        f"import pathlib; file = pathlib.Path('hdbgeo/{name}')\n"
        f"file.write_text(file.read_text().replace({old!r}, {new!r}))\n"
    )


def test_only_what_a_kernel_uses_compiles_it_again():
    assert python(IMPORT + CALL) == "106 compiled"
    for name, old, new, expected in [
        ("constants.py", "UNUSED = 0", "UNUSED = 1", "106 cached"),
        ("example.py", "@inline", "# A comment.\n@inline", "106 cached"),
        ("native/threads.py", "_ALONE", "_SINGLE", "106 cached"),
        ("constants.py", "FACTOR = 2", "FACTOR = 3", "109 compiled"),
        ("constants.py", "OFFSET = 100", "OFFSET = 200", "209 compiled"),
        ("constants.py", "left: int\n    right", "right: int\n    left", "212 compiled"),
        ("example.py", "value * FACTOR", "value + FACTOR", "207 compiled"),
        ("native/lowering.py", "_pick", "_choose", "207 compiled"),
    ]:
        assert python(editing(name, old, new) + IMPORT + CALL) == expected, new


def test_an_upgrade_after_the_import_leaves_no_old_code_for_later_runs():
    upgrade = editing("example.py", "value * FACTOR", "value + FACTOR")
    assert python(IMPORT + upgrade + CALL) == "106 compiled"
    assert python(IMPORT + CALL) == "105 compiled"
    assert python(IMPORT + CALL) == "105 cached"


def test_what_an_upgraded_compiler_makes_is_not_kept_for_the_old_one():
    python(IMPORT + editing("native/lowering.py", "_pick", "_choose") + CALL)
    assert list(Path("cache").glob("*/*")) == []


CORE_DISTANCES = """
import numpy as np
from hdbgeo.core import boxtree, cloud, neighbours
sites = cloud.on_sphere(np.arange(40.0), np.arange(40.0)).sites()
print(neighbours.core_distances2(boxtree.build_tree(sites), sites.weight, 3, np.inf).sum())
"""


def test_the_users_numba_settings_change_no_byte_of_our_code():
    def compiled(cache, **settings):
        printed = python(CORE_DISTANCES, cache, **settings)
        return printed, {path.name: path.read_bytes() for path in Path(cache).glob("*/*")}

    expected = compiled("usual")
    assert expected[1] and expected == compiled(
        "set", NUMBA_BOUNDSCHECK="1", NUMBA_OPT="0", NUMBA_DEBUGINFO="1", NUMBA_CPU_NAME="generic",
        NUMBA_LOOP_VECTORIZE="0", NUMBA_SLP_VECTORIZE="1", NUMBA_ENABLE_AVX="0",
        NUMBA_DEBUG_NRT="1", NUMBA_DUMP_IR="1", NUMBA_NUM_THREADS="1",
    )  # fmt: skip


def test_the_users_own_code_keeps_the_users_settings():
    script = f"""
import numba, numpy as np, pytest
numba.config.OPT = type(numba.config.OPT)(0)
numba.njit(lambda a: max(a[0], 1.0) + min(len(a), 2))(np.zeros(2))
numba.get_num_threads()  # starts them
{CORE_DISTANCES}
assert numba.config.OPT == 0
with pytest.raises(IndexError):
    numba.njit(lambda a: max(a[5], 1.0))(np.zeros(2))
"""
    python(script, NUMBA_BOUNDSCHECK="1", NUMBA_NUM_THREADS="3")
