"""Teaches Numba the functions of `lanes`: for each, its type and its LLVM instructions."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from hdbgeo.native import lanes
from hdbgeo.native.lanes import BYTE_WIDTH, QUAD, WIDTH
from hdbgeo.native.pointers import Pointer, element_at, make_pointer

BOOL, INT32, INT, FLOAT = ir.IntType(1), ir.IntType(32), ir.IntType(64), ir.DoubleType()


class Vector(types.Type):
    def __init__(self, element: Any, width: int) -> None:
        self.ir = ir.VectorType(element, width)
        self.width = width
        super().__init__(f"Vector({element}, {width})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Vector) -> None:
        super().__init__(manager, kind, kind.ir)


LANES, SHORT = Vector(FLOAT, WIDTH), Vector(FLOAT, QUAD)
BYTES = ir.VectorType(ir.IntType(8), BYTE_WIDTH)


class Call:
    """One call being compiled: its arguments, in the forms that instructions need."""

    def __init__(self, context: Any, builder: Any, signature: Any, args: Any) -> None:
        self.context, self.builder, self.args = context, builder, args
        self.types, self.result = signature.args, signature.return_type

    def number(self, index: int, kind: Any = types.int64) -> Any:
        return self.context.cast(self.builder, self.args[index], self.types[index], kind)

    def vector(self, index: int) -> Any:
        if isinstance(self.types[index], Vector):
            return self.args[index]
        width = next((kind.width for kind in self.types if isinstance(kind, Vector)), WIDTH)
        return self.splat(self.number(index, types.float64), width)

    def splat(self, value: Any, width: int = WIDTH) -> Any:
        first = self.builder.insert_element(ir.VectorType(value.type, width)(None), value, INT32(0))
        return self.builder.shuffle_vector(first, first, ir.VectorType(INT32, width)(None))

    def address(self, offset: Any, pointee: Any = None, array: int = 0) -> Any:
        """A pointer into the array that is this argument."""
        pointer = element_at(self.builder, self.args[array], offset)
        return self.builder.bitcast(pointer, pointee.as_pointer()) if pointee else pointer

    def span(self) -> tuple[Any, Any, Any, str]:
        """For (array, start, stop): a vector type, its address, the lanes in use, a type suffix."""
        element = self.context.get_data_type(self.types[0].dtype)
        stored = ir.VectorType(element, WIDTH)
        length = self.builder.trunc(self.builder.sub(self.number(2), self.number(1)), INT32)
        indices = ir.VectorType(INT32, WIDTH)(list(range(WIDTH)))
        used = self.builder.icmp_signed("<", indices, self.splat(length))
        suffix = f"v{WIDTH}{element.intrinsic_name}.p0"
        return stored, self.address(self.number(1), stored), used, suffix

    def floats(self, values: Any) -> Any:
        return values if values.type == LANES.ir else self.builder.sitofp(values, LANES.ir)

    def llvm(self, name: str, result: Any, *args: Any) -> Any:
        kind = ir.FunctionType(result, [arg.type for arg in args])
        function = cgutils.get_or_insert_function(self.builder.module, kind, f"llvm.{name}")
        return self.builder.call(function, args)


def define(function: Any, result: Any, *overloads: tuple[Any, ...]) -> Callable[..., None]:
    """Register an emitter. `result` is a type, or a function from argument types to one."""

    def typer(*args: Any) -> Any:
        return result if isinstance(result, types.Type) else result(*args)

    def register(emit: Callable[[Call], Any]) -> None:
        def lower(context: Any, *rest: Any) -> Any:
            call = Call(context, *rest)
            value = emit(call)
            return context.get_dummy_value() if call.result == types.none else value

        # Numba reads the typer's signature, and refuses *args.
        fixed = {
            1: lambda a: typer(a),
            2: lambda a, b: typer(a, b),
            3: lambda a, b, c: typer(a, b, c),
            4: lambda a, b, c, d: typer(a, b, c, d),
        }
        arity = len(overloads[0]) if overloads else function.__code__.co_argcount
        type_callable(function)(lambda _: fixed[arity])
        for overload in overloads or [(types.Any,) * arity]:
            lower_builtin(function, *overload)(lower)

    return register


def _like_operand(*args: Any) -> Vector | None:
    return next((kind for kind in args if isinstance(kind, Vector)), None)


def _mask_for_operand(*args: Any) -> Vector | None:
    operand = _like_operand(*args)
    return operand and Vector(BOOL, operand.width)


def _define_operator(function: Any, result: Any, instruction: str, *prefix: str) -> None:
    pairs = (Vector, Vector), (Vector, types.Number), (types.Number, Vector)
    define(function, result, *pairs)(
        lambda call: getattr(call.builder, instruction)(*prefix, call.vector(0), call.vector(1))
    )


for _name, _instruction in {
    "add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv", "and_": "and_", "or_": "or_",
}.items():  # fmt: skip
    _define_operator(getattr(operator, _name), _like_operand, _instruction)
for _name, _symbol in {
    "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==",
}.items():  # fmt: skip
    _define_operator(getattr(operator, _name), _mask_for_operand, "fcmp_ordered", _symbol)
_define_operator(operator.ne, _mask_for_operand, "fcmp_unordered", "!=")  # true of NaN, as in NumPy


def _pick(builder: Any, symbol: str, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(symbol, left, right), left, right)


def _reduce(call: Call, combine: Callable[[Any, Any], Any]) -> Any:
    values, builder = call.args[0], call.builder
    while (half := values.type.count // 2) > 0:
        low, high = (ir.VectorType(INT32, half)(list(range(at, at + half))) for at in (0, half))
        values = combine(*(builder.shuffle_vector(values, values, part) for part in (low, high)))
    return builder.extract_element(values, INT32(0))


def _define_extreme(pairwise: Any, overall: Any, symbol: str) -> None:
    define(pairwise, _like_operand)(lambda c: _pick(c.builder, symbol, c.vector(0), c.vector(1)))
    define(overall, types.float64)(lambda c: _reduce(c, lambda *ab: _pick(c.builder, symbol, *ab)))


_define_extreme(lanes.lesser, lanes.lowest, "<")
_define_extreme(lanes.greater, lanes.highest, ">")
define(lanes.total, types.float64)(lambda c: _reduce(c, c.builder.fadd))
define(lanes.splat, LANES)(lambda c: c.vector(0))
define(lanes.root, LANES)(lambda c: c.llvm(f"sqrt.v{WIDTH}f64", LANES.ir, c.args[0]))
define(lanes.where, lambda mask, *_: Vector(FLOAT, mask.width))(
    lambda c: c.builder.select(c.args[0], c.vector(1), c.vector(2))
)
define(lanes.lane, types.float64)(lambda c: c.builder.extract_element(c.args[0], c.number(1)))
define(lanes.first_bit, types.int64)(lambda c: c.builder.cttz(c.number(0), BOOL(0)))
define(lanes.count_bits, types.int64)(lambda c: c.builder.ctpop(c.number(0)))
define(lanes.bits, types.int64)(lambda c: _as_bits(c.builder, c.args[0]))


def _as_bits(builder: Any, mask: Any) -> Any:
    return builder.zext(builder.bitcast(mask, ir.IntType(mask.type.count)), INT)


@define(lanes.load, LANES)
def _load(call: Call) -> Any:
    stored, address, used, suffix = call.span()
    values = call.llvm(f"masked.load.{suffix}", stored, address, INT32(1), used, stored(None))
    return call.builder.select(used, call.floats(values), call.vector(3))


@define(lanes.store, types.none)
def _store(call: Call) -> None:
    stored, address, used, suffix = call.span()
    values = call.args[3] if stored == LANES.ir else call.builder.fptosi(call.args[3], stored)
    call.llvm(f"masked.store.{suffix}", ir.VoidType(), values, address, INT32(1), used)


@define(lanes.gather, LANES)
def _gather(call: Call) -> Any:
    builder = call.builder
    indices = builder.fptosi(call.args[1], ir.VectorType(INT32, WIDTH))
    values = ir.VectorType(call.context.get_data_type(call.types[0].dtype), WIDTH)(None)
    for index in map(INT32, range(WIDTH)):
        offset = builder.zext(builder.extract_element(indices, index), INT)
        values = builder.insert_element(values, builder.load(call.address(offset)), index)
    return call.floats(values)


def _quad_address(call: Call) -> Any:
    return call.address(call.builder.mul(call.number(1), INT(QUAD)), SHORT.ir)


define(lanes.peek, LANES)(lambda c: c.builder.load(c.address(c.number(1), LANES.ir), align=8))
define(lanes.load_quad, SHORT)(lambda c: c.builder.load(_quad_address(c), align=8))
define(lanes.store_quad, types.none)(
    lambda c: c.builder.store(c.args[2], _quad_address(c), align=8)
)


@define(lanes.match_bytes, types.int64)
def _match_bytes(call: Call) -> Any:
    data = call.builder.load(call.address(call.number(1), BYTES), align=1)
    wanted = call.splat(call.number(2, types.int8), BYTE_WIDTH)
    return _as_bits(call.builder, call.builder.icmp_signed("==", data, wanted))


@define(lanes.copy_bytes, types.none)
def _copy_bytes(call: Call) -> None:
    source, target = call.address(call.number(3), BYTES, 2), call.address(call.number(1), BYTES)
    call.builder.store(call.builder.load(source, align=1), target, align=1)


@define(lanes.scratch, lambda _, dtype: Pointer(dtype.dtype, 1))
def _scratch(call: Call) -> Any:
    data = call.builder.alloca(call.context.get_data_type(call.result.dtype), call.number(0))
    data.align = 64
    return make_pointer(call.builder, data, [call.number(0)])


@define(lanes.lower_atomically, types.none)
def _lower_atomically(call: Call) -> None:
    # Floats that are not negative are ordered like their bits.
    value = call.builder.bitcast(call.number(2, types.float64), INT)
    call.builder.atomic_rmw("min", call.address(call.number(1), INT), value, "monotonic")
