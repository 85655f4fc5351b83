"""Whether an earlier output holds results."""

import os
import re

from hdbgeo.errors import HdbgeoError, ignore
from hdbgeo.formats.paths import is_stream
from hdbgeo.formats.read.inputs import read_inputs
from hdbgeo.reading import ReadOptions


def holds_results(path: str) -> bool:
    """What cannot be read as a table, a summary or a map counts as a result."""
    if is_stream(path) or not os.path.exists(path) or not os.path.getsize(path):
        return False
    if os.path.isfile(path):
        with open(path, "rb") as file:
            head = file.read(1 << 16)
        if counted := re.match(rb'\{\s+"rows": (\d+),\s+"skipped": (\d+)', head):
            return int(counted[1]) > int(counted[2])
        if head.lower().startswith(b"<!doctype html"):
            return b'name="hdbgeo-points" content="0"' not in head
        if head.startswith(b"eps_m,"):  # a sweep, with its clusters and its noise
            return re.search(rb"\n[^,]*,(?!0,0,)", head) is not None
    try:
        return any(raw.table.num_rows for raw in read_inputs((path,), ReadOptions(), ignore))
    except HdbgeoError:
        return True
