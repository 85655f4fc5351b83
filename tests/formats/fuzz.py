"""Feeds the readers with atheris: python -m tests.formats.fuzz -max_total_time=300"""

import inspect
import os
import sys
import tempfile
from pathlib import Path

import atheris

from tests.formats.test_fuzzed import SEEDS, reads_or_refuses

READERS = "hdbgeo.formats", "hdbgeo.tables", "hdbgeo.positions", "hdbgeo.log"

if __name__ == "__main__":
    os.chdir(tempfile.mkdtemp())
    os.mkdir("corpus")
    for index, seed in enumerate(SEEDS):
        Path("corpus", str(index)).write_bytes(seed)
        reads_or_refuses(seed)  # Numba cannot compile instrumented code, so it goes first
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith(READERS) else []:
            if inspect.isfunction(value) and value.__module__ == name:
                atheris.instrument_func(value)
    atheris.Setup([*sys.argv, "-max_len=600", "-rss_limit_mb=6000", "corpus"], reads_or_refuses)
    atheris.Fuzz()
