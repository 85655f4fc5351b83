"""Describes all that a kernel's machine code is made from: its code, helpers and constants.

It reads the objects in memory, as Numba does. Their files may have changed since the import.
"""

import functools
import hashlib
from collections.abc import Callable
from enum import EnumMeta
from types import CodeType, ModuleType
from typing import Any

import numpy as np

# The functions that are compiled into the kernels that call them.
helpers: set[Callable[..., Any]] = set()


@functools.cache
def fingerprint(function: Callable[..., Any]) -> str:
    names = _names(function.__code__)
    parts = (
        function.__code__,
        function.__defaults__,
        tuple(cell.cell_contents for cell in function.__closure__ or ()),
        _named(function.__globals__, names),
    )
    return hashlib.sha256(_describe(parts, names).encode()).hexdigest()


def _names(code: CodeType) -> tuple[str, ...]:
    """The globals and attributes that the code mentions."""
    inner = (name for item in code.co_consts if isinstance(item, CodeType) for name in _names(item))
    return *code.co_names, *inner


def _named(namespace: dict[str, Any], names: tuple[str, ...]) -> tuple[Any, ...]:
    return tuple((name, namespace[name]) for name in names if name in namespace)


def _describe(value: Any, names: tuple[str, ...]) -> str:
    if value is None or isinstance(value, (str, int, float, bytes, slice, np.generic, np.dtype)):
        return repr(value)
    if isinstance(value, tuple):
        items = ",".join([_describe(item, names) for item in value])
        return f"{getattr(value, '_fields', '')}({items})"
    if isinstance(value, CodeType):
        signature = value.co_varnames[: value.co_argcount]
        return _describe((signature, value.co_code.hex(), value.co_names, value.co_consts), names)
    if isinstance(value, np.ndarray):
        return repr((value.dtype, value.shape, value.tobytes()))
    if isinstance(value, ModuleType):  # a constant may be reached as `module.NAME`
        ours = value.__name__.startswith("hdbgeo.")
        return _describe(_named(vars(value), names), names) if ours else value.__name__
    if isinstance(value, EnumMeta):
        return repr(value.__members__)
    if isinstance(value, type) and hasattr(value, "_fields"):
        return repr((value._fields, getattr(value, "_field_defaults", None)))
    if callable(value):  # all but helpers are the compiler's business
        return fingerprint(value) if value in helpers else value.__name__
    raise TypeError(f"a kernel cannot use a constant of the type {type(value).__name__}")
