"""The decorators that turn Python functions into machine code.

Numba compiles a kernel on first use, and the object code is cached. Later runs load that code and
never import Numba, which would take longer than clustering a million points.

A kernel takes C-contiguous arrays, numbers and tuples of those, and returns an int or nothing. It
cannot allocate or raise, and it runs without the GIL. With HDBGEO_PLAIN_KERNELS=1 it runs as plain
Python instead.
"""

import struct
from collections.abc import Callable, Hashable
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from hdbgeo.native import cache, plain
from hdbgeo.native.fingerprint import fingerprint, helpers
from hdbgeo.native.threads import parallel, spans

Arguments = ParamSpec("Arguments")
Function = TypeVar("Function", bound=Callable[..., Any])


def inline(function: Function) -> Function:
    """Let kernels call this function. It is compiled into each of them."""
    helpers.add(function)
    return function


class Kernel(Generic[Arguments]):
    """A function that runs as machine code."""

    def __init__(self, function: Callable[Arguments, int | None]) -> None:
        self._function = function
        self._entries: dict[Hashable, Callable[[bytes], int]] = {}

    def __call__(self, *args: Arguments.args, **_: Arguments.kwargs) -> int:
        if plain.ENABLED:
            _flatten(args, [])  # refuses what machine code could not take
            return plain.call(self._function, args)
        entry, words = self._bind(args)
        return entry(words)

    def across(self, ranges: list[tuple[int, int]], *args: Any) -> list[int]:
        """Call `kernel(start, stop, *args)` for each range, on the run's threads."""
        if not ranges:
            return []
        if plain.ENABLED:
            call: Callable[..., int] = self
            return parallel(lambda span: call(*span, *args), ranges)
        entry, words = self._bind((0, 0, *args))
        rest = words[struct.calcsize("qq") :]
        return parallel(lambda span: entry(struct.pack("qq", *span) + rest), ranges)

    def over(self, count: int, *args: Any, chunk: int = 1 << 16) -> list[int]:
        """Like `across`, for `range(count)` cut into chunks."""
        return self.across(spans(count, chunk), *args)

    def _bind(self, args: tuple[Any, ...]) -> tuple[Callable[[bytes], int], bytes]:
        words: list[bytes] = []
        layout = _flatten(args, words)
        if layout not in self._entries:
            name = f"{self._function.__module__}.{self._function.__name__}"
            key = f"{fingerprint(self._function)} {layout}"
            self._entries[layout] = cache.load(name, key, lambda: self._compile(args))
        return self._entries[layout], b"".join(words)

    def _compile(self, args: tuple[Any, ...]) -> bytes:
        # Imported late, so that a warm run never imports Numba.
        from hdbgeo.native.compiler import object_code

        return object_code(self._function, args)


kernel = Kernel


def _flatten(value: Any, words: list[bytes]) -> Hashable:
    """Append the value as 8-byte words, the way `compiler` reads them. Returns its layout."""
    if isinstance(value, np.ndarray):
        if not value.flags.c_contiguous:
            raise TypeError("kernels take C-contiguous arrays")
        words.append(struct.pack(f"Q{value.ndim}q", value.ctypes.data, *value.shape))
        return value.dtype, value.ndim
    if isinstance(value, tuple):
        return getattr(value, "_fields", None), *[_flatten(item, words) for item in value]
    code = "d" if isinstance(value, float) else "q"
    words.append(struct.pack(code, value))
    return code
