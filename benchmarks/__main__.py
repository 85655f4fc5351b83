"""python -m benchmarks [--record] PART..., where a part is a module such as peers."""

import subprocess
import sys

if __name__ == "__main__":
    flags = ["--record"] * ("--record" in sys.argv)
    # A process for each: starting Dask, for one, would limit the peers to a single thread.
    for part in (argument for argument in sys.argv[1:] if argument not in flags):
        script = f"from benchmarks.{part} import main; main()"
        subprocess.run([sys.executable, "-c", script, *flags], check=True)
