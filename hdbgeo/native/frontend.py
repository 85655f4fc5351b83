"""From a Python function to LLVM's instructions, by the few parts of Numba that kernels need.

Numba's usual way loads all that it can compile, and makes machine code of each helper, and of that
again in each caller. It takes over twice as long.
"""

import dis
import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.core import compiler, typed_passes, typing, untyped_passes
from numba.core.codegen import JITCodeLibrary, JITCPUCodegen
from numba.core.compiler_machinery import PassManager
from numba.core.cpu import CPUContext
from numba.core.typing.templates import AbstractTemplate, Registry, builtin_registry
from numba.extending import lower_builtin

from hdbgeo.native.fingerprint import helpers


@functools.cache
def translate(function: Callable[..., Any], arg_types: tuple[Any, ...]) -> Any:
    """Numba's result: the function's `signature`, its `fndesc`, and a `library` that holds it."""
    if any(step.opname == "RAISE_VARARGS" for step in dis.get_instructions(function)):
        raise TypeError(f"{function.__name__} may raise, but a kernel would just stop half-way")
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.forceinline = True
    flags.error_model = "numpy"  # dividing by zero is no error
    target = target_context()
    return compiler.compile_extra(
        target.typing_context, target, function, arg_types, None, flags, {}, None, _Pipeline
    )


@functools.cache
def target_context() -> Any:
    """One of our own, so that nothing here affects what the user compiles with Numba."""
    return _Target(_Typing())


class _Pipeline(compiler.CompilerBase):
    """For code without closures, objects or exceptions."""

    def define_pipelines(self) -> list[Any]:
        manager = PassManager("hdbgeo")
        for step in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            untyped_passes.DeadBranchPrune,  # for arguments that may be None
            untyped_passes.GenericRewrites,  # for constant indices into tuples
            untyped_passes.ReconstructSSA,
            typed_passes.NopythonTypeInference,
            typed_passes.PreLowerStripPhis,
            typed_passes.NativeLowering,
            typed_passes.NoPythonBackend,
        ):
            manager.add_pass(step)
        manager.finalize()
        return [manager]


def _min(first: Any, second: Any) -> Any:
    return second if second < first else first


def _max(first: Any, second: Any) -> Any:
    return second if second > first else first


# Numba's own versions of these would be compiled in its usual way.
_BUILTINS: dict[Any, Any] = {min: _min, max: _max, int: np.int64, float: np.float64}
_FROM_NUMPY = {np.ceil, np.rint, np.float32, np.float64, np.int32, np.int64, np.uint64}


def _typing_rules() -> Any:
    """Those for numbers, tuples and records, with our own. None of them compiles Python code."""
    from numba.core.typing import arraydecl, builtins, mathdecl, npydecl  # noqa: F401

    def is_direct(rule: Any) -> bool:
        return not rule.__name__.startswith("Overload")

    rules, usual = Registry(), builtin_registry
    rules.functions = list(filter(is_direct, usual.functions))
    rules.attributes = list(filter(is_direct, usual.attributes))
    rules.globals = [
        *(
            (value, kind)
            for value, kind in usual.globals
            if all(map(is_direct, getattr(kind, "templates", ())))
        ),
        *mathdecl.registry.globals,
        *((value, kind) for value, kind in npydecl.registry.globals if value in _FROM_NUMPY),
    ]
    return rules


class _Typing(typing.Context):
    def refresh(self) -> None:
        """Numba would look for new rules before each function, and try all of them on each call."""
        if not self._registries:
            self.install_registry(_typing_rules())

    def resolve_value_type(self, value: Any) -> Any:
        value = _BUILTINS.get(value, value) if callable(value) else value
        if callable(value) and value in {_min, _max, *helpers}:
            return _helper_type(value)
        return super().resolve_value_type(value)


@functools.cache
def _helper_type(helper: Callable[..., Any]) -> Any:
    class Call(AbstractTemplate):
        key = helper

        def generic(self, args: tuple[Any, ...], _: Any) -> Any:
            return translate(helper, tuple(map(types.unliteral, args))).signature

    @lower_builtin(helper, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        callee = translate(helper, signature.args)
        context.add_linking_libs([callee.library])
        return context.call_internal_no_propagate(builder, callee.fndesc, signature, args)[1]

    target_context().refresh()
    return types.Function(Call)


class _Target(CPUContext):
    def init(self) -> None:
        super().init()
        self._internal_codegen = _Collector("hdbgeo")

    def post_lowering(self, *_: Any) -> None:
        """It would link Numba's runtime into each function."""

    def load_additional_registries(self) -> None:
        # The modules without a registry of their own work by being imported.
        from numba.cpython import builtins, iterators, mathimpl, numbers, rangeobj, tupleobj  # noqa: F401
        from numba.np import arrayobj, npyimpl  # noqa: F401

        self.install_registry(mathimpl.registry)
        self.install_registry(npyimpl.registry)


class _Instructions(JITCodeLibrary):
    """Neither optimised nor made into machine code."""

    def _optimize_functions(self, module: Any) -> None:
        pass

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Collector(JITCPUCodegen):
    _library_class = _Instructions
