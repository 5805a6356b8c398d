"""Compiles a call of a Triton kernel to the code that launching it would, without asking a driver anything."""
from dataclasses import dataclass
from typing import Any

import triton

from .._errors import InputError
from ._tensors import as_triton_sees
from ._version import relying_on, warn_if_untested


@dataclass
class Specialisation:
    source: Any
    target: Any
    options: dict[str, Any]
    types: dict[str, Any]  # Triton's, by parameter: "*bf16", "i32", "constexpr", or a tuple of those
    values: dict[str, Any]

    def compile(self) -> Any:
        """Triton's cache on disk keeps the outcome, where a real launch finds it too."""
        return triton.compile(self.source, target=self.target, options=self.options)


def jit_function_in(kernel: Any) -> Any:
    inner = kernel
    while not isinstance(inner, triton.JITFunction):
        if not hasattr(inner, "fn"):
            raise InputError(f"{kernel!r} is not a compiled @triton.jit function")
        inner = inner.fn
    return inner


def _with_heuristics(kernel: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    """An autotuner on the way is passed over, since the caller's keywords choose the configuration."""
    kwargs = dict(kwargs)
    while not isinstance(kernel, triton.JITFunction):
        if isinstance(kernel, triton.runtime.Heuristics):
            for name, rule in kernel.values.items():
                kwargs[name] = rule({**dict(zip(kernel.arg_names, args)), **kwargs})
        kernel = kernel.fn
    return kwargs


def specialise(kernel: Any, args: tuple[Any, ...], kwargs: dict[str, Any], capability: int,
               in_place: bool) -> Specialisation:
    """Triton's own binder decides which numbers become constants, and which arguments are multiples of 16."""
    warn_if_untested()
    function = jit_function_in(kernel)
    kwargs = _with_heuristics(kernel, args, kwargs)
    try:
        call = function.signature.bind(*args, **{name: kwargs[name] for name in function.arg_names if name in kwargs})
    except TypeError as error:
        raise TypeError(f"{function.__name__}(): {error}") from None
    call.apply_defaults()

    with relying_on("how a launch specialises its arguments"):
        target = triton.backends.compiler.GPUTarget("cuda", capability, 32)
        backend = triton.compiler.make_backend(target)
        kwargs["debug"] = kwargs.get("debug", function.debug) or triton.knobs.runtime.debug
        kwargs["instrumentation_mode"] = triton.knobs.compilation.instrumentation_mode
        bind = triton.runtime.jit.create_function_from_signature(function.signature, function.params, backend)
        seen = {name: as_triton_sees(value, in_place) for name, value in kwargs.items()}
        bound, hints, rest = bind(*as_triton_sees(args, in_place), **seen)
        options, types, constants, attributes = function._pack_args(backend, kwargs, bound, hints, rest)
        source_type = triton.compiler.ASTSource
        if function.is_gluon():
            from triton.experimental.gluon._runtime import GluonASTSource
            source_type = GluonASTSource
        return Specialisation(source_type(function, types, constants, attributes), target, vars(options), types,
                              dict(call.arguments))
