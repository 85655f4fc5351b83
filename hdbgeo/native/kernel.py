"""The decorators that turn Python functions into machine code.

Numba compiles a kernel on first use, and the object code is cached. Later runs load that code and
never import Numba, which would take longer than clustering a million points.

A kernel takes C-contiguous arrays, numbers and tuples of those, and returns an int or nothing. It
cannot allocate or raise, and it runs without the GIL. With HDBGEO_PLAIN_KERNELS=1 it runs as plain
Python instead.
"""

import struct
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from hdbgeo.native import cache, plain
from hdbgeo.native.fingerprint import fingerprint, helpers
from hdbgeo.native.threads import parallel, spans

Arguments = ParamSpec("Arguments")
Function = TypeVar("Function", bound=Callable[..., Any])
Span = tuple[int, int]
_INT, _FLOAT = struct.Struct("q").pack, struct.Struct("d").pack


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
        words: list[bytes] = []
        layout = _flatten(args, words)  # in either mode, it refuses what machine code cannot take
        if plain.ENABLED:
            return plain.call(self._function, args)
        return self._entry(layout, args)(b"".join(words))

    def on(self, *args: Any) -> Callable[[list[Span]], list[int]]:
        """A function that calls `kernel(start, stop, *args)` for ranges, on the run's threads."""
        words: list[bytes] = []
        layout = _flatten((0, 0, *args), words)
        rest = b"".join(words[2:])
        entry = None if plain.ENABLED else self._entry(layout, (0, 0, *args))

        def call(span: Span) -> int:  # it holds `args`, which `rest` only points to
            if entry is None:
                return plain.call(self._function, (*span, *args))
            return entry(_INT(span[0]) + _INT(span[1]) + rest)

        return partial(parallel, call)

    def over(self, count: int, *args: Any, chunk: int = 1 << 15) -> list[int]:
        """Like `on`, for `range(count)` cut into chunks."""
        return self.on(*args)(spans(count, chunk))

    def _entry(self, layout: Hashable, args: tuple[Any, ...]) -> Callable[[bytes], int]:
        if not (entry := self._entries.get(layout)):
            name = f"{self._function.__module__}.{self._function.__name__}"
            key = f"{fingerprint(self._function)} {layout}"
            entry = self._entries[layout] = cache.load(name, key, lambda: self._compile(args))
        return entry

    def _compile(self, args: tuple[Any, ...]) -> bytes:
        # Imported late, so that a warm run never imports Numba.
        from hdbgeo.native.compiler import object_code

        return object_code(self._function, args)


kernel = Kernel


def _flatten(values: tuple[Any, ...], words: list[bytes]) -> Hashable:
    """Append a word for each array and number, as `compiler` reads them. Returns their layout."""
    layout: list[Hashable] = [getattr(values, "_fields", None)]
    for value in values:
        if isinstance(value, np.ndarray):
            if not value.flags.c_contiguous:
                raise TypeError("kernels take C-contiguous arrays")
            words.append(_INT(id(value)))  # asking for its data's address takes five times as long
            layout += value.dtype, value.ndim
        elif isinstance(value, tuple):
            layout.append(_flatten(value, words))
        else:
            is_float = isinstance(value, float)
            words.append(_FLOAT(value) if is_float else _INT(value))
            layout.append("float" if is_float else "int")
    return tuple(layout)
