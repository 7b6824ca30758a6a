"""The engine's trials as Kernel Tuner's results."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timezone
from typing import Any

from ._library import Record
from ._space import Space
from .observers import BenchmarkObserver
from .observers.nvml import NVMLObserver
from .util import CompilationFailedConfig, InvalidConfig, RuntimeFailedConfig

Metrics = Mapping[str, str | Callable[[Record], Any]]

_ERRORS = {
    "over_limit": InvalidConfig,
    "wrong_result": InvalidConfig,
    "build_failed": CompilationFailedConfig,
}


class Results:
    """The latest result of each configuration."""

    def __init__(self, space: Space, metrics: Metrics, observers: Sequence[BenchmarkObserver]) -> None:
        for name in {*space.values, *metrics} & {"time", "times", "timestamp", "status", "reason"}:
            raise ValueError(f"{name!r} is a key of each result, and cannot name a parameter or a metric")
        self._space, self.metrics = space, metrics
        self.meters = [observer for observer in observers if isinstance(observer, NVMLObserver)]
        self._observed: dict[tuple[int, ...], Record] = {}
        self._by_position: dict[tuple[int, ...], Record] = {}

    def observe(self, config: Record, findings: Record) -> None:
        """Keeps what is to be added to a configuration's result."""
        self._observed.setdefault(self._space.position(config), {}).update(findings)

    def convert(self, trial: Record) -> Record:
        result = self._space.config(trial["config"])
        samples = trial.get("samples_ms", [])
        if trial["status"] == "ok":
            result |= {"time": float(trial["time_ms"]), "times": samples}
            findings = self._observed.setdefault(self._space.position(result), {})
            for meter in self.meters:
                findings |= meter.observe(trial) | findings  # a trial comes twice, and is read once
            result |= findings
        else:
            kind = _ERRORS.get(trial["status"], RuntimeFailedConfig)
            result |= {"__error__": kind(kind.__name__), "status": trial["status"], "reason": trial["reason"]}
        # The other times overlap with those of other configurations, and are not taken.
        result |= {"compile_time": trial.get("build_time_ms", 0), "benchmark_time": sum(samples)}
        result |= {"verification_time": 0, "strategy_time": 0, "framework_time": 0}
        result["timestamp"] = str(datetime.now(timezone.utc))
        return self.with_metrics(result)

    def with_metrics(self, result: Record) -> Record:
        if "__error__" not in result:
            for name, metric in self.metrics.items():
                result[name] = metric(result) if callable(metric) else eval(metric, {"math": math, **result})
        return result

    def add(self, result: Record) -> bool:
        """Whether the configuration is new."""
        position = self._space.position(result)
        is_new = position not in self._by_position
        self._by_position[position] = result
        return is_new

    def listed(self, is_sorted: bool) -> list[Record]:
        positions = sorted(self._by_position) if is_sorted else self._by_position
        return [self._by_position[position] for position in positions]
