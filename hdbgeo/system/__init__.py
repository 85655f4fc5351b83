"""All that differs between Windows and the other systems. `posix.py` says what each name does."""

import sys

if sys.platform == "win32":
    from hdbgeo.system.windows import *  # noqa: F403
else:
    from hdbgeo.system.posix import *  # noqa: F403
