# mypy: disable-error-code="empty-body"
"""What kernels can do beyond plain Numba: vector arithmetic, stack memory and an atomic minimum.

These are declarations; `lowering` gives each its meaning. LLVM maps a vector to whatever registers
the processor has. Nothing is reordered or fused, so every processor computes the same bits.
"""

from __future__ import annotations

from typing import Any

from hdbgeo.native.kernel import Array

WIDTH = 16


class Mask:
    """A truth value for each lane."""

    def __and__(self, other: Mask) -> Mask: ...
    def __or__(self, other: Mask) -> Mask: ...


class Lanes:
    """A vector of float64. A number on either side of an operator stands in every lane."""

    def __add__(self, other: Lanes | float) -> Lanes: ...
    def __sub__(self, other: Lanes | float) -> Lanes: ...
    def __rsub__(self, other: float) -> Lanes: ...
    def __mul__(self, other: Lanes | float) -> Lanes: ...
    def __truediv__(self, other: Lanes | float) -> Lanes: ...
    def __lt__(self, other: Lanes | float) -> Mask: ...
    def __le__(self, other: Lanes | float) -> Mask: ...
    def __ge__(self, other: Lanes | float) -> Mask: ...
    def __gt__(self, other: Lanes | float) -> Mask: ...
    def __eq__(self, other: Lanes | float) -> Mask: ...  # type: ignore[override]
    def __ne__(self, other: Lanes | float) -> Mask: ...  # type: ignore[override]


def splat(value: float) -> Lanes:
    """The value in each of WIDTH lanes."""


def load(array: Array, start: int, stop: int, fill: float) -> Lanes:
    """Up to WIDTH numbers of `array[start:stop]`, then `fill`."""


def store(array: Array, start: int, stop: int, values: Lanes) -> None:
    """Write the first lanes to `array[start:stop]`."""


def gather(array: Array, indices: Lanes) -> Lanes:
    """`array[indices]`."""


def load_record(records: Array, row: int) -> Lanes:
    """A row of an (n, 4) float64 array, as four lanes."""


def store_record(records: Array, row: int, values: Lanes) -> None:
    """The reverse of `load_record`."""


def lane(values: Lanes, index: int) -> float:
    """One lane's value."""


def where(mask: Mask, yes: Lanes | float, no: Lanes | float) -> Lanes:
    """`yes` in the lanes that are true, `no` in the others."""


def lesser(left: Lanes, right: Lanes | float) -> Lanes:
    """The minimum, lane by lane."""


def greater(left: Lanes, right: Lanes | float) -> Lanes:
    """The maximum, lane by lane."""


def root(values: Lanes) -> Lanes:
    """The square root, lane by lane."""


def lowest(values: Lanes) -> float:
    """The minimum of all lanes."""


def highest(values: Lanes) -> float:
    """The maximum of all lanes."""


def total(values: Lanes) -> float:
    """The sum of all lanes."""


def bits(mask: Mask) -> int:
    """An integer whose bit i is lane i."""


def first_bit(value: int) -> int:
    """The index of the lowest set bit."""


def count_bits(value: int) -> int:
    """How many bits are set."""


def scratch(count: int, dtype: Any) -> Array:
    """An uninitialised array on the stack. Keep it to kilobytes, and call this outside loops."""


def lower_atomically(array: Array, index: int, value: float) -> None:
    """`array[index] = min(array[index], value)` across threads. Neither may be negative."""
