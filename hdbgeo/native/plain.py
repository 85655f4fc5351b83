"""Runs a kernel as plain Python, for a debugger and for bounds checks."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np

ENABLED = any(
    os.environ.get(name, "") not in ("", "0")
    for name in ("HDBGEO_PLAIN_KERNELS", "NUMBA_DISABLE_JIT")
)


def call(function: Callable[..., int | None], args: tuple[Any, ...]) -> int:
    with np.errstate(all="ignore"):  # machine code makes infinities and NaNs without a word
        return int(function(*as_in_kernels(args)) or 0)


def as_in_kernels(value: Any) -> Any:
    """The same value, or a view of it, that computes as it does in machine code."""
    if isinstance(value, np.ndarray):
        return value.view(_Array)
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(as_in_kernels, value))
    # Unlike Python's floats, NumPy's can be divided by zero.
    return np.float64(value) if isinstance(value, float) else int(value)


def _widened(item: Any) -> Any:
    """Machine code computes with 64 bits, where NumPy would let an int8 overflow."""
    return np.int64(item) if isinstance(item, np.integer) and item.itemsize < 8 else item


def _check(index: Any) -> None:
    if (min(index) if isinstance(index, tuple) else index) < 0:
        raise IndexError(f"index {index} is negative, and machine code does not count from the end")


class _Array(np.ndarray):
    """Kernels take one element or row at a time."""

    def __getitem__(self, index: Any) -> Any:
        _check(index)
        item: Any = super().__getitem__(index)
        return _Record(item) if isinstance(item, np.void) else _widened(item)

    def __setitem__(self, index: Any, value: Any) -> None:
        _check(index)
        super().__setitem__(index, value)

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    __str__ = __repr__


class _Record:
    """Its fields are attributes. `np.record` would not do: it has a `size` of its own."""

    def __init__(self, fields: np.void) -> None:
        vars(self)["_fields"] = fields

    def __getattr__(self, name: str) -> Any:
        if name not in self._fields.dtype.names:
            raise AttributeError(name)
        return _widened(self._fields[name])

    def __setattr__(self, name: str, value: Any) -> None:
        self._fields[name] = value

    def __repr__(self) -> str:
        return repr(self._fields)
