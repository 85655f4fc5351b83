"""python -m benchmarks [--record] PART..., where a part is peers, breadth, quality or scale."""

import importlib
import sys

if __name__ == "__main__":
    for part in sys.argv[1:]:
        if part != "--record":
            importlib.import_module(f"benchmarks.{part}").main()
