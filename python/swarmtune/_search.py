"""Kernel Tuner's strategies and objectives as the engine's options."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import Any

from . import strategies
from ._kernel import refuse
from ._library import Record

_MAXIMISED = ("fitness", "GFLOP/s", "TFLOP/s", "GB/s", "TB/s", "GFLOPS/W", "TFLOPS/W", "GFLOP/J", "TFLOP/J")
_MINIMISED = ("time", "energy", "cost", "loss", "nvml_energy", "nvml_power")


def search_options(strategy: object, strategy_options: Mapping[str, Any] | None) -> Record:
    """`strategy`, `budget`, `time` and `fraction`, each of which may be None."""
    given = dict(strategy_options or {})
    budget, seconds, fraction = (given.pop(key, None) for key in ("max_fevals", "time_limit", "fraction"))
    is_bounded = (budget, seconds, fraction) != (None, None, None)
    for met in ("searchspace_construction_options", "constraint_aware"):  # they change no result here
        given.pop(met, None)
    if given:
        raise ValueError(
            f"strategy_options: swarmtune has no {', '.join(given)}; it takes max_fevals, time_limit and fraction"
        )
    if strategy in strategies.REPLACED:
        warnings.warn(f"strategy={strategy!r} is replaced by 'swarm', with the same budget", stacklevel=3)
        strategy = "swarm"
    strategy = strategy or ("swarm" if is_bounded else "exhaustive")
    refuse(strategy=strategy not in strategies.OWN and strategy)
    if strategy == "random_sample" and not is_bounded:
        fraction = 0.1
    name = strategies.OWN[str(strategy)]
    return {"strategy": name, "budget": budget, "time": seconds, "fraction": fraction}


def goals(objective: str | None, is_higher_better: bool | None, several: Mapping[str, bool] | None) -> Record:
    """Whether each objective is maximised."""
    if several:
        return dict(several)
    objective = objective or "time"
    if is_higher_better is None and objective not in _MAXIMISED + _MINIMISED:
        raise ValueError(f"objective_higher_is_better must be given for the objective {objective!r}")
    return {objective: objective in _MAXIMISED if is_higher_better is None else is_higher_better}
