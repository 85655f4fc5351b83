"""python -m benchmarks [--record] [--avx512] PART..., where a part is a module such as peers."""

import os
import subprocess
import sys

# Most laptops have AVX2 and no more, so that is what is measured, on any x86 machine.
ORDINARY_PROCESSOR = {
    "HDBGEO_WITHOUT_AVX512": "1",
    "ARROW_USER_SIMD_LEVEL": "avx2",
    # NumPy's names for AVX-512, before and since its version 2.4.
    "NPY_DISABLE_CPU_FEATURES": "AVX512F AVX512CD AVX512_SKX AVX512_CLX AVX512_CNL X86_V4 "
    "AVX512_ICL AVX512_SPR",
}

if __name__ == "__main__":
    flags = [argument for argument in sys.argv[1:] if argument.startswith("--")]
    environment = os.environ | ({} if "--avx512" in flags else ORDINARY_PROCESSOR)
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    # A process for each: starting Dask, for one, would limit the peers to a single thread.
    for part in (argument for argument in sys.argv[1:] if argument not in flags):
        script = f"from benchmarks.{part} import main; main()"
        subprocess.run([sys.executable, "-c", script, *flags], check=True, env=environment)
