"""triton.autotune, but timing only the configurations that are predicted to be fastest."""
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import triton

from .. import _native
from .._errors import InputError
from ._launch import default_arch, has_gpu
from ._ranking import Ranking, rank_with
from ._version import UntestedTriton


class Autotuner(triton.runtime.Autotuner):
    """What `autotune` makes of a kernel. `ranking` is the latest, or None if there has been none."""

    def __init__(self, fn: Any, configs: Sequence[Any], key: Sequence[str], top_k: int, arch: str | None,
                 reset_to_zero: Any = None, restore_value: Any = None, **options: Any) -> None:
        super().__init__(fn, fn.arg_names, configs, key, reset_to_zero, restore_value, **options)
        self.top_k = top_k
        self.arch = arch
        self.ranking: Ranking | None = None
        self._has_gpu: bool | None = None

    def run(self, *args: Any, **kwargs: Any) -> Any:
        # Asking takes longer than a launch does, and asking on import would start CUDA.
        if self._has_gpu is None:
            self._has_gpu = has_gpu()
        if self._has_gpu or triton.knobs.runtime.interpret:
            return super().run(*args, **kwargs)
        self.nargs = dict(zip(self.arg_names, args))
        try:
            ranking = self._rank(super().prune_configs(kwargs), kwargs)
        finally:
            self.nargs = {}
        if not ranking:
            raise InputError(f"no configuration has a prediction\n{ranking}")
        self.best_config = ranking[0].config
        print(f"There is no GPU, so the kernel did not run and its outputs were not written.\n{ranking}",
              file=sys.stderr)
        return ranking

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
            ranking = self._rank(configs, kwargs)
        except UntestedTriton as error:
            return self._all_because(str(error), configs)
        if triton.knobs.autotuning.print:
            print(ranking)
        # One that could not be simulated may be the fastest.
        unknown = [each for each in ranking.left_out if each.can_run]
        if unknown:
            warnings.warn(f"{len(unknown)} configurations of {ranking.kernel} are timed as well, since they could not "
                          f"be simulated: {unknown[0].reason}")
        if not ranking and not unknown:
            raise InputError(f"no configuration can run\n{ranking}")
        return [each.config for each in (*ranking[:self.top_k], *unknown)]

    def _all_because(self, reason: str, configs: list[Any]) -> list[Any]:
        warnings.warn(f"all configurations of {self.base_fn.__name__} are timed: {reason}")
        return configs

    def _rank(self, configs: Sequence[Any], kwargs: dict[str, Any]) -> Ranking:
        call = {name: value for name, value in kwargs.items() if name not in ("grid", "warmup")}
        self.ranking = rank_with(self.fn, configs, kwargs["grid"], tuple(self.nargs.values()), call,
                                 {"arch": self.arch or default_arch()})
        return self.ranking


def autotune(configs: Sequence[Any], key: Sequence[str], *, top_k: int = 3, arch: str | None = None,
             **options: Any) -> Callable[[Any], Autotuner]:
    """Stands in for triton.autotune and takes its keywords. It ranks all configurations, and times the best `top_k`.

    With no GPU, a call of the kernel runs nothing: it prints the Ranking and returns it. `arch` defaults to the GPU in
    use, or else "h100". On a GPU that smsp does not model, all configurations are timed, with a warning.
    """
    if not isinstance(top_k, int) or top_k < 1:
        raise InputError(f"top_k is a number of configurations, at least 1, and cannot be {top_k!r}")
    return lambda fn: Autotuner(fn, configs, key, top_k, arch, **options)
