"""How much memory this process uses."""

import re
import resource
import sys
from pathlib import Path


def peak_bytes() -> int:
    if sys.platform == "linux" and (status := Path("/proc/self/status")).exists():
        # On Linux, getrusage would count the peak of the process that started this one.
        found = re.search(rb"VmHWM:\s*(\d+)", status.read_bytes())
        return 1024 * int(found[1]) if found else 0
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
