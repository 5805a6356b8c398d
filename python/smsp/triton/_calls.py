"""predict, compile and compute."""
from typing import Any

import triton

from .._arguments import Memory
from .._errors import InputError
from .._results import Result
from ._keywords import split_keywords
from ._launch import Call, Launch, Simulation, warn_of_guesses
from ._neighbours import Setup, findings_of_neighbours
from ._ranking import candidates_of, rank_with
from ._specialisation import jit_function_in, wrappers_of


def _configured(kernel: Any, grid: Any, args: tuple[Any, ...], kwargs: dict[str, Any],
                keywords: dict[str, Any]) -> dict[str, Any]:
    """If an autotuner is to choose, adds the configuration that is predicted to be fastest."""
    named = dict(zip(jit_function_in(kernel).arg_names, args))
    for tuner in wrappers_of(kernel, triton.runtime.Autotuner):
        if any(config.all_kwargs().keys() & {*named, *kwargs} for config in tuner.configs):
            continue
        machine = {name: keywords[name] for name in ("arch", "settings") if name in keywords}
        ranking = rank_with(kernel, candidates_of(tuner, args, kwargs), grid, args, kwargs, {**machine, "cold": True})
        if not ranking:
            raise InputError(f"no configuration has a prediction\n{ranking}")
        kwargs = {**kwargs, **ranking[0].config.all_kwargs()}
        if ranking[0].config.pre_hook:
            ranking[0].config.pre_hook({**named, **kwargs})
    return kwargs


def compile(kernel: Any, grid: Any, /, *args: Any, **kwargs: Any) -> Launch:
    """Compiles kernel[grid](*args, **kwargs) as `predict` does, for those who want the code or several simulations."""
    kwargs, ours = split_keywords(kernel, kwargs)
    for name in set(ours) - {"arch"}:
        raise TypeError(f"{name} is a keyword of Launch.simulate, and not of compile")
    return Call(kernel, grid, args, _configured(kernel, grid, args, kwargs, ours), ours["arch"], Memory()).compile()


def predict(kernel: Any, grid: Any, /, *args: Any, **kwargs: Any) -> Result:
    """Simulates kernel[grid](*args, **kwargs), compiled exactly as that launch would compile it.

    A tensor may be a meta, CUDA or CPU tensor, a NumPy array, or smsp.triton.empty(). The content of a CPU tensor or
    an array is known, and decides the branches and addresses that depend on it. Of an autotuned kernel it takes the
    fastest configuration, unless the keywords give one.

    A finding that names num_warps, num_stages or a block size comes from compiling the kernel with that value.
    explain=True tries them all, and findings=False none.

    It also takes these keywords of smsp.simulate, unless the kernel has a parameter of that name: arch, settings, cold,
    every_block, trips, taken, access, explain, listing, findings, timeline and max_instructions. `arch` defaults to the
    GPU in use, or else "h100". Raises DoesNotFit, InputError, or Triton's own errors.
    """
    kwargs, ours = split_keywords(kernel, kwargs)
    kwargs = _configured(kernel, grid, args, kwargs, ours)
    launch = Call(kernel, grid, args, kwargs, ours["arch"], Memory()).compile()
    simulation = Simulation(launch, ours)
    result = simulation.result()
    warn_of_guesses(launch.kernel.name, [result])
    if not ours.get("findings", True):
        return result
    setup = Setup(kernel, grid, {**dict(zip(jit_function_in(kernel).arg_names, args)), **kwargs})
    return simulation.result(findings_of_neighbours(setup, launch, result, ours))


def compute(kernel: Any, grid: Any, /, *args: Any, **kwargs: Any) -> int:
    """Runs kernel[grid](*args, **kwargs) on the CPU, and leaves the results in its CPU tensors and NumPy arrays.

    It runs the SASS that the GPU would, and takes `arch` as `predict` does. Returns the number of warp instructions.
    Raises KernelFault where the launch would fail on a GPU too, DoesNotFit, InputError, or Triton's own errors.
    """
    kwargs, ours = split_keywords(kernel, kwargs)
    for name in set(ours) - {"arch"}:
        raise TypeError(f"{name} is a keyword of predict, and not of compute")
    kwargs = _configured(kernel, grid, args, kwargs, ours)
    return Call(kernel, grid, args, kwargs, ours["arch"], Memory(in_place=True)).compile().compute()
