"""Keeps compiled kernels on disk, and links them into the process."""

import contextlib
import ctypes
import functools
import hashlib
import importlib.util
import os
import threading
from collections.abc import Callable
from pathlib import Path

import llvmlite
import llvmlite.binding as llvm
import platformdirs

from hdbgeo.native.progress import compiling

ENTRY = "hdbgeo_entry"
_CHECKSUM_BYTES = hashlib.sha256().digest_size

_engines: list[llvm.ExecutionEngine] = []  # each owns the memory of one kernel's code
_lock = threading.Lock()
# A child forked during a compile would inherit LLVM's locks held.
os.register_at_fork(
    before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
)


def load(name: str, layout: str, compile_kernel: Callable[[], bytes]) -> Callable[[bytes], int]:
    """The kernel's entry point, compiled now unless an intact copy is cached."""
    with _lock:
        folder = _folder()
        path = folder and folder / f"{name}-{_digest(layout.encode())}"
        code = _read(path) if path else None
        if code is None:
            with compiling():
                code = compile_kernel()
            if path:
                _write(path, code)
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        _engines.append(engine)
        return ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_char_p)(engine.get_function_address(ENTRY))


def target_machine() -> llvm.TargetMachine:
    cpu, features = _processor()
    target = llvm.Target.from_default_triple()
    return target.create_target_machine(cpu=cpu, features=features, opt=3, jit=True)


@functools.cache
def _processor() -> tuple[str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


@functools.cache
def _folder() -> Path | None:
    """A private folder for this source, compiler and processor, or None if there can be none."""
    package = Path(__file__).parent.parent
    sources = [path.read_bytes() for path in sorted(package.rglob("*.py"))]
    kernels = [source for source in sources if b"hdbgeo.native" in source]
    numba = importlib.util.find_spec("numba")
    assert numba and numba.origin
    compiler = Path(numba.origin).with_name("_version.py").read_bytes()
    key = _digest(*kernels, compiler, repr((llvmlite.__version__, _processor())).encode())
    try:
        base = Path(os.environ.get("HDBGEO_CACHE") or platformdirs.user_cache_dir("hdbgeo"))
        if not base.is_absolute():  # no home: never make a folder called ~
            return None
        folder = base / key
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = folder.stat()
    except (OSError, RuntimeError):
        return None
    # The files are code that we run, so nobody else may be able to write them.
    return folder if status.st_uid == os.geteuid() and not status.st_mode & 0o022 else None


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]


def _read(path: Path) -> bytes | None:
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return code if checksum == _checksum(path, code) else None


def _write(path: Path, code: bytes) -> None:
    # The checksum exposes a torn file, so two first runs need no lock, and a full disk no care.
    with contextlib.suppress(OSError):
        path.write_bytes(_checksum(path, code) + code)


def _checksum(path: Path, code: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + code).digest()
