"""What kernels can do beyond plain Numba: vector arithmetic, stack memory and an atomic minimum.

These bodies say what each function means, and run when kernels are plain Python. `lowering` gives
each its instructions. LLVM maps a vector to whatever registers the processor has. Nothing is
reordered or fused, so every processor computes the same bits as these bodies do.
"""

import threading
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from hdbgeo.arrays import Bools, Bytes, Floats, Numbers
from hdbgeo.native.plain import as_in_kernels

WIDTH = 16
QUAD = 4  # as many lanes fill one register of an ordinary processor
BYTE_WIDTH = 32  # of a vector of bytes

# Lanes take + - * / and comparisons, also with a number on either side. Masks take & and |.
Lanes: TypeAlias = Floats
Mask: TypeAlias = Bools
Number = TypeVar("Number", bound=np.number[Any])

_atomic = threading.Lock()


def splat(value: float) -> Lanes:
    """The value in each of WIDTH lanes."""
    return np.full(WIDTH, value, np.float64)


def load(array: Numbers, start: int, stop: int, fill: float) -> Lanes:
    """Up to WIDTH numbers of the flattened `array[start:stop]`, then `fill`."""
    values, part = splat(fill), _part(array, start, stop)
    values[: len(part)] = part
    return values


def store(array: Numbers, start: int, stop: int, values: Lanes) -> None:
    """Write the first lanes to the flattened `array[start:stop]`."""
    part = _part(array, start, stop)
    part[:] = values[: len(part)]


def gather(array: Numbers, indices: Lanes) -> Lanes:
    """`array[indices]`. Every lane is read."""
    assert ((indices >= 0) & (indices < len(array))).all(), f"{indices} of {len(array)}"
    return np.asarray(array)[indices.astype(np.int32)].astype(np.float64)


def peek(array: Floats, start: int) -> Lanes:
    """Like `load`, but quicker: the flattened array must have WIDTH numbers from `start` on."""
    return np.array(_part(array, start, start + WIDTH))


def load_quad(array: Floats, index: int) -> Lanes:
    """A short vector of QUAD lanes: of an (n, QUAD) array, or one read as such, this row."""
    return np.array(_part(array, index * QUAD, (index + 1) * QUAD))


def store_quad(array: Floats, index: int, values: Lanes) -> None:
    """The reverse of `load_quad`."""
    _part(array, index * QUAD, (index + 1) * QUAD)[:] = values


def match_bytes(data: Bytes, start: int, wanted: int) -> int:
    """Which of the BYTE_WIDTH bytes from `start` on have this value, as bits."""
    assert 0 <= start <= len(data) - BYTE_WIDTH, f"{start} of {len(data)}"
    return bits(np.asarray(data)[start : start + BYTE_WIDTH] == wanted)


def copy_bytes(target: Bytes, at: int, source: Bytes, start: int) -> None:
    """Copy BYTE_WIDTH bytes in one step."""
    assert 0 <= at <= len(target) - BYTE_WIDTH and 0 <= start <= len(source) - BYTE_WIDTH
    np.asarray(target)[at : at + BYTE_WIDTH] = np.asarray(source)[start : start + BYTE_WIDTH]


def lane(values: Lanes, index: int) -> float:
    """One lane's value."""
    assert 0 <= index < len(values), f"lane {index} of {len(values)}"
    return values[index]


def where(mask: Mask, yes: Lanes | float, no: Lanes | float) -> Lanes:
    """`yes` in the lanes that are true, `no` in the others."""
    return np.where(mask, yes, no).astype(np.float64, copy=False)


def lesser(left: Lanes, right: Lanes | float) -> Lanes:
    """The minimum, lane by lane; `right` if either is NaN."""
    return np.where(left < right, left, right)


def greater(left: Lanes, right: Lanes | float) -> Lanes:
    """The maximum, lane by lane; `right` if either is NaN."""
    return np.where(left > right, left, right)


def root(values: Lanes) -> Lanes:
    """The square root, lane by lane."""
    return np.sqrt(values)


def lowest(values: Lanes) -> float:
    """The minimum of all lanes."""
    return _fold(values, lesser)


def highest(values: Lanes) -> float:
    """The maximum of all lanes."""
    return _fold(values, greater)


def total(values: Lanes) -> float:
    """The sum of all lanes."""
    return _fold(values, np.add)


def bits(mask: Mask) -> int:
    """An integer whose bit i is lane i."""
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def first_bit(value: int) -> int:
    """The index of the lowest set bit; 64 if there is none."""
    return int(value & -value).bit_length() - 1 if value else 64


def count_bits(value: int) -> int:
    """How many of the 64 bits are set."""
    return (int(value) % 2**64).bit_count()


def scratch(count: int, dtype: type[Number]) -> NDArray[Number]:
    """An uninitialised array on the stack. Keep it to kilobytes, and call this outside loops."""
    # A read before the first write gets NaN, or a number that is no index.
    junk = np.nan if np.issubdtype(dtype, np.floating) else np.iinfo(np.dtype(dtype).name).max
    return as_in_kernels(np.full(count, junk, dtype))


def lower_atomically(array: Floats, index: int, value: float) -> None:
    """`array[index] = min(array[index], value)` across threads. Neither may be negative."""
    assert 0 <= index < len(array), f"index {index} of {len(array)}"
    assert not np.signbit(value) and not np.signbit(array[index])
    with _atomic:
        array[index] = min(array[index], value)


def _part(array: Numbers, start: int, stop: int) -> Numbers:
    """The memory that a vector touches."""
    stop = max(start, min(stop, start + WIDTH))
    assert start == stop or 0 <= start < stop <= array.size, f"{start}:{stop} of {array.size}"
    return np.asarray(array).reshape(-1)[start:stop]


def _fold(values: Lanes, combine: Callable[[Lanes, Lanes], Lanes]) -> float:
    """Half onto half. The order decides how a sum rounds."""
    while half := len(values) // 2:
        values = combine(values[:half], values[half:])
    return values[0]
