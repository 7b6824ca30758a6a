"""One call of `tune_kernel`: hears the engine's events, and gathers the results."""

from __future__ import annotations

import inspect
import numbers
import time
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from ._cache import Cache
from ._kernel import Kernel
from ._library import Event, FilePath, Interrupted, Record, Status, Tuner, TuningError
from ._progress import Progress
from ._results import Results
from .util import get_best_config, get_config_string


def _pareto_front(results: list[Record], goals: Record) -> list[Record]:
    def costs(result: Record) -> list[float]:
        return [-result[name] if is_maximised else result[name] for name, is_maximised in goals.items()]

    front: list[Record] = []
    for result in sorted(results, key=costs):
        if not any(all(a <= b for a, b in zip(costs(other), costs(result))) for other in front):
            front.append(result)
    return front


class Run:
    """`goals` says of each objective whether it is maximised."""

    def __init__(self, kernel: Kernel, results: Results, goals: Record, quiet: bool, verbose: bool) -> None:
        for goal in goals:
            if goal not in ("time", *results.metrics):
                raise ValueError(f"objective: {goal!r} is neither the time nor one of the metrics")
        self._kernel, self._results, self._goals, self._quiet = kernel, results, goals, quiet
        self._progress = Progress(quiet, verbose)
        self._cache: Cache | None = None
        self._verify: Callable[[Tuner], None] | None = None
        self._checked: list[int] = []
        self._device = ""

    def use_cache(self, path: FilePath) -> None:
        kernel, space = self._kernel, self._kernel.space
        header = {"kernel_name": kernel.kernel_name}
        if not callable(kernel.problem_size):
            header["problem_size"] = kernel.problem_size
        cache = self._cache = Cache(path, space.values, header)
        values = {name: list(values.values()) for name, values in space.values.items()}
        cache.describe({"tune_params": values, "objective": next(iter(self._goals))})
        if cache.entries:
            for config in space.valid():
                if cache.key(config) in cache.entries:
                    self._results.add(self._results.with_metrics(cache.entries[cache.key(config)] | config))
            space.restrict(lambda *config: ",".join(map(str, config)) not in cache.entries)

    def use_verifier(self, verify: Callable[..., object], answer: Sequence[Any] | None, atol: float) -> None:
        kernel = self._kernel
        self._checked = [i for i in kernel.buffers if answer is None or answer[i] is not None]
        taken = inspect.signature(verify).parameters.values()
        takes_atol = any(item.name == "atol" or item.kind == item.VAR_KEYWORD for item in taken)

        def check(tuner: Tuner) -> None:
            outputs = [
                kernel.output(tuner, i) if i in self._checked else None for i in range(len(kernel.arrays))
            ]
            if not verify(answer, outputs, **({"atol": atol} if takes_atol else {})):
                tuner.call("reject", "verify returned false")

        self._verify = check

    def tune(self, budget: int | None, fraction: float | None, **options: Any) -> tuple[list[Record], Record]:
        start = time.perf_counter()
        is_exhaustive = options["strategy"] == "exhaustive"
        cached = len(self._results.listed(False))
        budget = budget and max(budget - cached, 0)
        try:
            if not cached or (budget != 0 and next(self._kernel.space.valid(), None)):
                self._search(fraction, budget=budget, **options)
        except KeyboardInterrupt:
            interrupted = Interrupted()
            interrupted.results = self._results.listed(is_exhaustive)
            raise interrupted from None
        finally:
            self._progress.end()
            if self._cache and self._cache.entries:
                self._cache.save()
        results = self._results.listed(is_exhaustive)
        return results, {
            "device_name": self._device,
            "best_config": self._conclude(results),
            "total_time": (time.perf_counter() - start) * 1e3,
        }

    def _search(self, fraction: float | None, **options: Any) -> None:
        extra: Record = {"Metrics": [{"Name": name} for name in self._results.metrics]}
        if fraction is not None:
            extra["Budget"] = [{"Type": "ConfigurationFraction", "BudgetValue": fraction}]
        with self._kernel.open(extra, **options) as tuner:
            tuner.set("search-only", 1)
            for goal, is_maximised in self._goals.items():
                tuner.set("objective", "max:" * is_maximised + goal)
            if self._results.observers:
                tuner.set("limit", "energy >= 0")  # has it measured
            tuner.handlers = {Event.PROGRESS: self._hear_progress, Event.TRIAL: self._hear_trial}
            if self._results.metrics:
                tuner.handlers[Event.TIMED] = lambda trial: self._report_metrics(tuner, trial)
            if verify := self._verify:
                tuner.set("outputs", ",".join(map(str, self._checked)))
                tuner.handlers[Event.OUTPUTS] = lambda _: verify(tuner)
            try:
                self._name_device(tuner.work("tune")["device"])
            except TuningError:
                if not self._cache or tuner.call("status") != Status.NO_ANSWER:  # the cache may have one
                    raise

    def _name_device(self, name: str) -> None:
        if self._cache and not self._device:
            self._cache.expect({"device_name": name})
        if not self._quiet and not self._device:
            print("Using:", name)
        self._device = name

    def _hear_progress(self, state: Record) -> None:
        self._name_device(state["device"])
        best = state["best"] and state["best"]["time_ms"]
        self._progress.status(state["measured"] + state["reused"], state["expected"], best)

    def _report_metrics(self, tuner: Tuner, trial: Record) -> None:
        result = self._results.convert(trial)
        for name in self._results.metrics:
            if isinstance(result.get(name), numbers.Real):
                tuner.call("report", name, float(result[name]))

    def _hear_trial(self, trial: Record) -> None:
        # A block that is larger than the device allows is no part of the space.
        if trial["status"] == "over_limit" and trial["reason"].startswith("the work-group has"):
            return
        result = self._results.convert(trial)
        if self._results.add(result):
            self._progress.trial(self._line(result))
        if self._cache:
            self._cache.add(result)

    def _line(self, result: Record) -> str:
        keys = [*self._kernel.space.values, "time", *self._results.metrics, "status", "reason"]
        return get_config_string(result, keys, {"time": "ms"})

    def _conclude(self, results: list[Record]) -> Record | list[Record]:
        working = [result for result in results if "__error__" not in result]
        if not working:
            raise TuningError("no configuration works")
        # Kernel Tuner stops at these, so a script does not look for them.
        faulty = [result for result in results if result.get("status", "over_limit") != "over_limit"]
        if faulty:
            message = (
                f"{len(faulty)} of {len(results)} configurations failed, such as {self._line(faulty[0])}"
            )
            warnings.warn(message, stacklevel=4)
        if len(self._goals) == 1:
            front = [get_best_config(working, *next(iter(self._goals.items())))]
        else:
            front = _pareto_front(working, self._goals)
        if not self._quiet:
            print(f"\nThe best for {' and '.join(self._goals)}:", *map(self._line, front), sep="\n")
        return front[0] if len(self._goals) == 1 else front
