"""How a compiled kernel sees an array: as a pointer and a shape.

Numba's own arrays let a negative index count from the end. That costs three instructions at each
access, and a good part of the time to compile.
"""

import operator
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import (
    lower_builtin,
    make_attribute_wrapper,
    models,
    register_model,
    type_callable,
)


class Pointer(types.Type):
    def __init__(self, dtype: Any, ndim: int) -> None:
        assert ndim <= 2, "kernels take vectors and matrices"
        self.dtype, self.ndim = dtype, ndim
        super().__init__(f"Pointer({dtype}, {ndim})")


@register_model(Pointer)
class _Model(models.StructModel):
    def __init__(self, manager: Any, kind: Pointer) -> None:
        shape = types.UniTuple(types.int64, kind.ndim)
        super().__init__(manager, kind, [("data", types.CPointer(kind.dtype)), ("shape", shape)])


make_attribute_wrapper(Pointer, "shape", "shape")


def make_pointer(builder: Any, data: Any, shape: list[Any]) -> Any:
    return cgutils.make_anonymous_struct(builder, [data, cgutils.pack_array(builder, shape)])


def element_at(builder: Any, array: Any, offset: Any) -> Any:
    """The address of an element of the flattened array."""
    return builder.gep(builder.extract_value(array, 0), [offset], inbounds=True)


def _picked(array: Any, index: Any) -> Any:
    """The type of `array[index]`: an element, or a row of a matrix. None for anything else."""
    indices = index if isinstance(index, types.BaseTuple) else [index]
    if not isinstance(array, Pointer) or not all(isinstance(i, types.Integer) for i in indices):
        return None
    if len(indices) < array.ndim:
        return Pointer(array.dtype, 1)
    # With one type of integer, a helper is compiled only once.
    return types.int64 if isinstance(array.dtype, types.Integer) else array.dtype


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    (array, index), (kind, index_type) = args[:2], signature.args[:2]
    parts = [(index, index_type)]
    if isinstance(index_type, types.BaseTuple):
        parts = list(zip(cgutils.unpack_tuple(builder, index), index_type, strict=True))
    offset, *columns = (context.cast(builder, *part, types.int64) for part in parts)
    if kind.ndim == 2:
        offset = builder.mul(offset, builder.extract_value(array, [1, 1]))
    return element_at(builder, array, builder.add(offset, *columns) if columns else offset)


@type_callable(operator.getitem)
def _type_get(_: Any) -> Any:
    return _picked


@lower_builtin(operator.getitem, Pointer, types.Any)
def _get(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    element, address = signature.args[0].dtype, _address(context, builder, signature, args)
    if isinstance(signature.return_type, Pointer):
        return make_pointer(builder, address, [builder.extract_value(args[0], [1, 1])])
    value = context.unpack_value(builder, element, address)
    return context.cast(builder, value, element, signature.return_type)


@type_callable(operator.setitem)
def _type_set(_: Any) -> Any:
    def typer(array: Any, index: Any, value: Any) -> Any:
        return (
            types.none if isinstance(_picked(array, index), types.Number | types.Boolean) else None
        )

    return typer


@lower_builtin(operator.setitem, Pointer, types.Any, types.Any)
def _set(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    element = signature.args[0].dtype
    value = context.cast(builder, args[2], signature.args[2], element)
    context.pack_value(builder, element, value, _address(context, builder, signature, args))
    return context.get_dummy_value()


@type_callable(len)
def _type_len(_: Any) -> Any:
    return lambda array: types.int64 if isinstance(array, Pointer) else None


@lower_builtin(len, Pointer)
def _len(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.extract_value(args[0], [1, 0])
