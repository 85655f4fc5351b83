"""Compiles a kernel with Numba into object code that needs nothing but the C library."""

import contextlib
import re
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import config
from numba.core.compiler_lock import global_compiler_lock

from hdbgeo.native import cache
from hdbgeo.native.frontend import target_context, translate
from hdbgeo.native.lowering import INT
from hdbgeo.native.pointers import Pointer, make_pointer

_RUNTIMES = re.compile(r"_?Py|NRT_|.*numba")  # of Python and of Numba
# Where these fields lie in an array's object. NumPy's C interface fixes that.
_DATA, _DIMENSIONS = object.__basicsize__, object.__basicsize__ + 16


def object_code(function: Callable[..., Any], args: tuple[Any, ...]) -> bytes:
    """Code for `int64 ENTRY(int64 *words)`, which calls the function on arguments like these."""
    with _default_settings():
        translated = translate(function, tuple(map(_type_of, args)))
        module = llvm.parse_assembly(str(_entry(translated)))
        module.link_in(translated.library._get_module_for_linking(), preserve=True)
    machine = cache.target_machine()
    _optimise(module, machine)
    # Any function of the C library will do: LLVM brings in others on each system.
    if wanted := [f.name for f in module.functions if f.is_declaration and _RUNTIMES.match(f.name)]:
        raise TypeError(f"{function.__name__} may raise or allocate: it calls {sorted(wanted)}")
    return machine.emit_object(module)


@contextlib.contextmanager
def _default_settings() -> Iterator[None]:
    """Set the user's Numba settings aside. They are meant for the user's code, and stay so."""
    with global_compiler_lock:
        config.reload_config()  # or Numba would, in the middle of our compile
        settings = {name: value for name, value in vars(config).items() if name.isupper()}
        try:
            # Numba refuses another thread count once its threads run. Kernels do not use them.
            config._env_reloader.process_environ({"NUMBA_NUM_THREADS": config.NUMBA_NUM_THREADS})
            yield
        finally:
            vars(config).update(settings)


def _type_of(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return Pointer(numba.from_dtype(value.dtype), value.ndim)
    if isinstance(value, tuple):
        return types.BaseTuple.from_types([_type_of(item) for item in value], type(value))
    return types.float64 if isinstance(value, float) else types.int64


def _entry(translated: Any) -> ir.Module:
    context, signature = target_context(), translated.signature
    module = context.create_module("entry")
    entry = ir.Function(module, ir.FunctionType(INT, [INT.as_pointer()]), cache.ENTRY)
    builder = ir.IRBuilder(entry.append_basic_block())
    words = (builder.load(builder.gep(entry.args[0], [INT(index)])) for index in count())
    args = [_unpack(context, builder, words, kind) for kind in signature.args]
    _, result = context.call_internal_no_propagate(builder, translated.fndesc, signature, args)
    if signature.return_type == types.none:
        builder.ret(INT(0))
    else:
        builder.ret(context.cast(builder, result, signature.return_type, types.int64))
    return module


def _unpack(context: Any, builder: Any, words: Iterator[Any], kind: Any) -> Any:
    if isinstance(kind, types.BaseTuple):
        items = [_unpack(context, builder, words, item) for item in kind]
        return context.make_tuple(builder, kind, items)
    if isinstance(kind, Pointer):
        array = next(words)
        address, lengths = (_word_at(builder, array, offset) for offset in (_DATA, _DIMENSIONS))
        data = builder.inttoptr(address, context.get_data_type(kind.dtype).as_pointer())
        shape = [_word_at(builder, lengths, 8 * axis) for axis in range(kind.ndim)]
        return make_pointer(builder, data, shape)
    return builder.bitcast(next(words), context.get_value_type(kind))


def _word_at(builder: Any, address: Any, offset: int) -> Any:
    return builder.load(builder.inttoptr(builder.add(address, INT(offset)), INT.as_pointer()))


def _optimise(module: llvm.ModuleRef, machine: llvm.TargetMachine) -> None:
    """Once for the whole kernel, with its helpers inlined."""
    for symbol in *module.functions, *module.global_variables:
        if not symbol.is_declaration and symbol.name != cache.ENTRY:
            symbol.linkage = "internal"
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_interleaving = False  # the loops of kernels are short
    builder = llvm.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)
