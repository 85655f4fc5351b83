"""Compiles a kernel with Numba into object code that needs nothing but the C library."""

import contextlib
import functools
import re
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import JITCPUCodegen
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.extending import intrinsic, register_jitable

from hdbgeo.native import cache, lowering

_OPTIONS = {"_nrt": False, "error_model": "numpy", "boundscheck": False}
_RUNTIMES = re.compile(r"_?Py|NRT_|.*numba")  # of Python and of Numba
_registered: set[Callable[..., Any]] = set()


def object_code(
    function: Callable[..., Any], args: tuple[Any, ...], helpers: set[Callable[..., Any]]
) -> bytes:
    """Code for `int64 ENTRY(int64 *words)`, which calls the function on arguments like these."""
    with _default_settings():
        for helper in {function, *helpers} - _registered:
            register_jitable(forceinline=True, no_cfunc_wrapper=True, **_OPTIONS)(helper)
            _registered.add(helper)
        call = _caller(function, [_type_of(arg) for arg in args])
        compiled = numba.cfunc(types.int64(types.CPointer(types.int64)), **_OPTIONS)(
            lambda words: call(words)
        )
    module = llvm.parse_assembly(compiled.inspect_llvm())
    module.get_function(compiled.native_name).name = cache.ENTRY
    # Any function of the C library will do: LLVM brings in others on each system.
    if wanted := [f.name for f in module.functions if f.is_declaration and _RUNTIMES.match(f.name)]:
        raise TypeError(f"{function.__name__} may raise or allocate: it calls {sorted(wanted)}")
    return cache.target_machine().emit_object(module)


@contextlib.contextmanager
def _default_settings() -> Iterator[None]:
    """Set the user's Numba settings aside. They are meant for the user's code, and stay so."""
    with global_compiler_lock:
        config.reload_config()  # or Numba would, in the middle of our compile
        context = cpu_target.target_context
        settings = {name: value for name, value in vars(config).items() if name.isupper()}
        codegen = context._internal_codegen
        try:
            config._env_reloader.process_environ({
                # Numba refuses another thread count once its threads run. Kernels do not use them.
                "NUMBA_NUM_THREADS": config.NUMBA_NUM_THREADS,
                "NUMBA_CPU_FEATURES": cache.processor()[1],
            })  # fmt: skip
            context._internal_codegen = _codegen()
            yield
        finally:
            context._internal_codegen = codegen
            vars(config).update(settings)


@functools.cache
def _codegen() -> Any:
    """Numba's own keeps the processor and the optimisation level that it was made with."""
    return JITCPUCodegen("hdbgeo")


def _type_of(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return types.Array(numba.from_dtype(value.dtype), value.ndim, "C")
    if isinstance(value, tuple):
        return types.BaseTuple.from_types([_type_of(item) for item in value], type(value))
    return types.float64 if isinstance(value, float) else types.int64


def _caller(function: Callable[..., Any], arg_types: list[Any]) -> Any:
    @intrinsic
    def call(typing: Any, words: Any) -> Any:
        function_type = typing.resolve_value_type(function)
        signature = typing.resolve_function_type(function_type, tuple(arg_types), {})

        def emit(context: Any, builder: Any, _: Any, pointer: Any) -> Any:
            stream = (builder.load(cgutils.gep(builder, pointer[0], i)) for i in count())
            args = [_unpack(context, builder, stream, kind) for kind in arg_types]
            result = context.get_function(function_type, signature)(builder, args)
            if signature.return_type == types.none:
                return lowering.INT(0)
            return context.cast(builder, result, signature.return_type, types.int64)

        return types.int64(words), emit

    return call


def _unpack(context: Any, builder: Any, words: Iterator[Any], kind: Any) -> Any:
    if isinstance(kind, types.BaseTuple):
        items = [_unpack(context, builder, words, item) for item in kind]
        return context.make_tuple(builder, kind, items)
    if isinstance(kind, types.Array):
        data = builder.inttoptr(next(words), context.get_data_type(kind.dtype).as_pointer())
        shape = [next(words) for _ in range(kind.ndim)]
        return lowering.make_array(context, builder, kind, data, shape)
    return builder.bitcast(next(words), context.get_value_type(kind))
