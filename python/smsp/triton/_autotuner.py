"""triton.autotune, but timing only the configurations that are predicted to be fastest."""
import sys
import warnings
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import triton

from .. import _native
from .._arguments import Memory
from .._errors import InputError
from ._driver import DID_NOT_RUN, NoGpu, default_arch, has_gpu, run
from ._launch import Call, unknown_data_of, warn_of_guesses
from ._ranking import Ranking, candidates_of, rank_with
from ._tensors import as_triton_sees
from ._version import UntestedTriton


def _without_launch(kwargs: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in kwargs.items() if name not in ("grid", "warmup")}


class Autotuner(triton.runtime.Autotuner):
    """What `autotune` makes of a kernel. `ranking` is the latest, or None if there has been none."""

    def __init__(self, fn: Any, configs: Sequence[Any], key: Sequence[str], top_k: int, arch: str | None,
                 reset_to_zero: Any = None, restore_value: Any = None, **options: Any) -> None:
        super().__init__(fn, fn.arg_names, configs, key, reset_to_zero, restore_value, **options)
        self.top_k = top_k
        self.arch = arch
        self.ranking: Ranking | None = None
        self._rankings: dict[tuple[Any, ...], Ranking] = {}

    @cached_property
    def _can_launch(self) -> bool:
        """Asking takes longer than a launch does, and asking on import would start CUDA."""
        return has_gpu() or bool(triton.knobs.runtime.interpret)

    def run(self, *args: Any, **kwargs: Any) -> Any:
        if self._can_launch:
            return super().run(*args, **kwargs)
        grid, call = kwargs["grid"], _without_launch(kwargs)
        named = {**dict(zip(self.arg_names, args)), **call}
        key = self._key_of(named)
        is_new = key not in self._rankings
        if is_new:
            self._tune(key, args, kwargs)
        self.ranking, self.best_config = self._rankings[key], self.cache[key]
        if self.best_config.pre_hook:
            self.best_config.pre_hook({**named, **self.best_config.all_kwargs()})
        has_run = run(self.fn, grid, args, {**call, **self.best_config.all_kwargs()}, self.ranking.arch)
        if is_new:
            print(*([] if has_run else [DID_NOT_RUN.format(self.ranking.kernel)]), self.ranking, sep="\n",
                  file=sys.stderr)
        return self.ranking

    def warmup(self, *args: Any, **kwargs: Any) -> Any:
        if self._can_launch:
            return super().warmup(*args, **kwargs)
        return [Call(self.fn, kwargs["grid"], args, {**_without_launch(kwargs), **config.all_kwargs()},
                     self.arch or default_arch(), Memory()).compile().compiled
                for config in candidates_of(self, args, kwargs)]

    def _key_of(self, named: dict[str, Any]) -> tuple[Any, ...]:
        """As Triton makes it, so that a machine with a GPU finds the choice in the cache."""
        seen = [as_triton_sees(value, in_place=False) for name, value in named.items() if name in self.arg_names]
        types = [str(value.dtype) for value in seen if hasattr(value, "dtype")]
        return *(named[name] for name in self.keys if name in named), *types

    def _tune(self, key: tuple[Any, ...], args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        """With predictions in place of measurements."""
        configs = candidates_of(self, args, kwargs)
        ranking = self._rank(configs, args, kwargs)
        if not ranking:
            raise InputError(f"no configuration has a prediction\n{ranking}")
        warn_of_guesses(ranking.kernel, [each.result for each in ranking])
        self._rankings[key] = ranking

        def choose() -> None:
            self.cache[key] = ranking[0].config
            self.configs_timings = {each.config: [each.microseconds / 1000] * 3 for each in ranking}

        if not self.cache_results or any(each.is_guess for each in ranking):
            return choose()
        with NoGpu.modelling(ranking.arch):
            self.check_disk_cache(key, configs if len(configs) <= self.top_k else self._worth_timing(ranking), choose)

    def _worth_timing(self, ranking: Ranking) -> list[Any]:
        """One that could not be simulated may be the fastest."""
        return [each.config for each in (*ranking[:self.top_k], *(each for each in ranking.left_out if each.can_run))]

    def prune_configs(self, kwargs: dict[str, Any]) -> list[Any]:
        """Triton times what this returns, once for each value of the key."""
        configs = list(super().prune_configs(kwargs))
        if len(configs) <= self.top_k or triton.knobs.runtime.interpret:
            return configs
        try:
            _native.Gpu(self.arch or default_arch())
        except InputError as error:
            return self._all_because(error.message, configs)
        try:
            ranking = self._rank(configs, tuple(self.nargs.values()), kwargs)
        except UntestedTriton as error:
            return self._all_because(str(error), configs)
        if triton.knobs.autotuning.print:
            print(ranking)
        if data := unknown_data_of(each.result for each in ranking):
            return self._all_because(f"the data in {' and '.join(data)} decides how often a loop runs", configs)
        unknown = [each for each in ranking.left_out if each.can_run]
        if unknown:
            warnings.warn(f"{len(unknown)} configurations of {ranking.kernel} are timed as well, since they could not "
                          f"be simulated: {unknown[0].reason}")
        if not ranking and not unknown:
            raise InputError(f"no configuration can run\n{ranking}")
        return self._worth_timing(ranking)

    def _all_because(self, reason: str, configs: list[Any]) -> list[Any]:
        warnings.warn(f"all configurations of {self.base_fn.__name__} are timed: {reason}")
        return configs

    def _rank(self, configs: Sequence[Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Ranking:
        # Triton empties L2 before each run that it times.
        self.ranking = rank_with(self.fn, configs, kwargs["grid"], args, _without_launch(kwargs),
                                 {"arch": self.arch or default_arch(), "cold": True})
        return self.ranking


def autotune(configs: Sequence[Any], key: Sequence[str], *, top_k: int = 3, arch: str | None = None,
             **options: Any) -> Callable[[Any], Autotuner]:
    """Stands in for triton.autotune and takes its keywords. It ranks all configurations, and times the best `top_k`.

    With no GPU, a call of the kernel returns the Ranking, which it prints once for each key, and computes the results
    if all tensors have values. `arch` defaults to the GPU in use, or else "h100".
    On a GPU that smsp does not model, all configurations are timed, with a warning.
    """
    if not isinstance(top_k, int) or top_k < 1:
        raise InputError(f"top_k is a number of configurations, at least 1, and cannot be {top_k!r}")
    return lambda fn: Autotuner(fn, configs, key, top_k, arch, **options)
