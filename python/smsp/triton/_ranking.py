"""Orders a kernel's configurations by their predicted durations."""
import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import triton

from .._arguments import Memory
from .._errors import InputError
from .._results import Result
from ._keywords import split_keywords
from ._launch import Call, DoesNotFit, Launch, Simulation, unknown_data_of, warn_of_guesses
from ._specialisation import jit_function_in


@dataclass(frozen=True)
class Prediction:
    config: Any
    launch: Launch
    result: Result

    @property
    def microseconds(self) -> float:
        return self.result.microseconds

    @property
    def is_guess(self) -> bool:
        """Data that is not known decides how often a loop runs."""
        return bool(unknown_data_of([self.result]))


@dataclass(frozen=True)
class LeftOut:
    """A configuration with no prediction. If it `can_run`, then it compiles and fits, but smsp cannot simulate it."""

    config: Any
    reason: str
    can_run: bool = False


def _describe(config: Any) -> str:
    chosen = config.all_kwargs()
    return ", ".join(f"{name}={value}" for name, value in chosen.items() if (name, value) != ("num_ctas", 1))


@dataclass(frozen=True, repr=False)
class Ranking:
    """Iterating and indexing give the predictions, the fastest first. str() is a table."""

    kernel: str
    arch: str
    predictions: Sequence[Prediction]
    left_out: Sequence[LeftOut]

    def __iter__(self) -> Iterator[Prediction]:
        return iter(self.predictions)

    def __len__(self) -> int:
        return len(self.predictions)

    def __getitem__(self, index: Any) -> Any:
        return self.predictions[index]

    def __repr__(self) -> str:
        lines = [f"{self.kernel} on {self.arch}", "  predicted us  configuration"]
        lines += [f"  {each.microseconds:12.2f}{'?' if each.is_guess else ' '} {_describe(each.config)}"
                  for each in self.predictions]
        lines += [f"  {'left out':>12}  {_describe(each.config)}: {each.reason}" for each in self.left_out]
        if unknown := unknown_data_of(each.result for each in self.predictions):
            lines.append(f"  ? marks a guess: the data in {' and '.join(unknown)} decides how often a loop runs")
        return "\n".join(lines)


def _judge(config: Any, call: Call, keywords: dict[str, Any]) -> Prediction | LeftOut:
    try:
        launch = call.compile()
        return Prediction(config, launch, Simulation(launch, {"findings": False, **keywords}).result())
    except InputError as error:
        return LeftOut(config, error.message, can_run=not isinstance(error, DoesNotFit))
    # triton.autotune passes over these too. Any other error is a fault in the kernel, which the user must see.
    except (triton.OutOfResources, triton.compiler.errors.CompileTimeAssertionFailure,
            triton.runtime.errors.PTXASError) as error:
        return LeftOut(config, (getattr(error, "error_message", None) or str(error)).strip())


def candidates_of(tuner: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
    """The configurations that an autotuner's own rules for pruning leave."""
    tuner.nargs = dict(zip(tuner.arg_names, args))
    try:
        return list(triton.runtime.Autotuner.prune_configs(tuner, kwargs))
    finally:
        tuner.nargs = None


def rank_with(kernel: Any, configs: Iterable[Any], grid: Any, args: tuple[Any, ...], kwargs: dict[str, Any],
              keywords: dict[str, Any]) -> Ranking:
    function = jit_function_in(kernel)
    memory = Memory()
    calls = []
    for config in configs:
        if twice := kwargs.keys() & config.kwargs.keys():
            raise InputError(f"both the call and a configuration give {', '.join(sorted(twice))}")
        chosen = {**kwargs, **config.all_kwargs()}
        if config.pre_hook:
            config.pre_hook({**dict(zip(function.arg_names, args)), **chosen})
        calls.append((config, Call(kernel, grid, args, chosen, keywords["arch"], memory)))

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = list(pool.map(lambda pair: _judge(pair[0], pair[1], keywords), calls))
    predictions = sorted((each for each in outcomes if isinstance(each, Prediction)), key=lambda p: p.microseconds)
    return Ranking(function.__name__, keywords["arch"], predictions,
                   [each for each in outcomes if isinstance(each, LeftOut)])


def rank(kernel: Any, configs: Iterable[Any], grid: Any, /, *args: Any, **kwargs: Any) -> Ranking:
    """Does what `predict` does for each triton.Config, on all cores, and by default with findings=False."""
    ranking = rank_with(kernel, configs, grid, args, *split_keywords(kernel, kwargs))
    warn_of_guesses(ranking.kernel, [each.result for each in ranking])
    return ranking
