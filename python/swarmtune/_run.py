"""One call of `tune_kernel`: hears the engine's events, and gathers the results."""

from __future__ import annotations

import functools
import inspect
import numbers
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ._cache import Cache
from ._kernel import Kernel
from ._library import Event, FilePath, Interrupted, Record, Status, Tuner, TuningError
from ._progress import Progress
from ._results import Results
from .observers import OutputObserver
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
        self._progress = Progress(quiet, verbose, *next(iter(goals.items())))
        self._cache: Cache | None = None
        self._show: Callable[[Kernel, Tuner, Record], None] | None = None
        self._shown: list[int] = []
        self._failure = TuningError("no configuration works")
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

    def inspect_outputs(
        self,
        verify: Callable[..., object] | None,
        observers: Sequence[OutputObserver],
        answer: Sequence[Any] | None,
        atol: float,
    ) -> None:
        self._shown = [i for i in self._kernel.buffers if answer is None or answer[i] is not None]
        taken = inspect.signature(verify).parameters.values() if verify else ()
        takes_atol = any(item.name == "atol" or item.kind == item.VAR_KEYWORD for item in taken)

        def show(kernel: Kernel, tuner: Tuner, event: Record) -> None:
            outputs = [
                kernel.output(tuner, i) if i in self._shown else None for i in range(len(kernel.arrays))
            ]
            for observer in observers:
                observer.process_output(answer, outputs)
                self._results.observe(event["config"], observer.get_results())
            if verify and not verify(answer, outputs, **({"atol": atol} if takes_atol else {})):
                tuner.call("reject", "verify returned false")

        self._show = show

    def tune(self, budget: int | None, fraction: float | None, **options: Any) -> tuple[list[Record], Record]:
        start = time.perf_counter()
        is_exhaustive = options["strategy"] == "exhaustive"
        if self._kernel.selectors and (budget or fraction or options["time"] or not is_exhaustive):
            raise ValueError(
                "strategy, strategy_options: with Tunable arguments all configurations are tried"
            )
        if options["strategy"] == "predict":
            return [], self._predict(options["db"])
        cached = len(self._results.listed(False))
        budget = budget and max(budget - cached, 0)
        try:
            if not cached or (budget != 0 and next(self._kernel.space.valid(), None)):
                for kernel in self._kernel.variants():
                    self._search(kernel, fraction, budget=budget, **options)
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

    def _predict(self, database: FilePath | None) -> Record:
        with self._open(self._kernel, {}, db=database) as tuner:
            answer = tuner.work("predict")
        config = self._kernel.space.config(answer["config"])
        return {"device_name": answer["device"], "best_config": config} | {
            key: answer[key] for key in ("source", "confidence")
        }

    @contextmanager
    def _open(self, kernel: Kernel, extra: Record, **options: Any) -> Iterator[Tuner]:
        metrics = [{"Name": name} for name in self._results.metrics]
        with kernel.open({"Metrics": metrics, **extra}, **options) as tuner:
            for goal, is_maximised in self._goals.items():
                tuner.set("objective", "max:" * is_maximised + goal)
            if any(meter.needs_energy for meter in self._results.meters):
                tuner.set("limit", "energy >= 0")  # has it measured
            if self._show:
                tuner.set("outputs", ",".join(map(str, self._shown)))
            yield tuner

    def _search(self, kernel: Kernel, fraction: float | None, **options: Any) -> None:
        budget = {"Budget": [{"Type": "ConfigurationFraction", "BudgetValue": fraction}]}
        with self._open(kernel, {} if fraction is None else budget, **options) as tuner:
            tuner.set("search-only", 1)
            tuner.handlers = {Event.PROGRESS: self._hear_progress, Event.TRIAL: self._hear_trial}
            if self._results.metrics:
                tuner.handlers[Event.TIMED] = lambda trial: self._report_metrics(tuner, trial)
            if self._show:
                tuner.handlers[Event.OUTPUTS] = functools.partial(self._show, kernel, tuner)
            try:
                self._name_device(tuner.work("tune")["device"])
            except TuningError as failure:
                if tuner.call("status") != Status.NO_ANSWER:
                    raise
                self._failure = failure  # the cache or another variant may have an answer

    def _name_device(self, name: str) -> None:
        if self._cache and not self._device:
            self._cache.expect({"device_name": name})
        if not self._quiet and not self._device:
            print("Using:", name)
        self._device = name

    def _hear_progress(self, state: Record) -> None:
        self._name_device(state["device"])
        self._progress.expected = None if self._kernel.selectors else state["expected"]
        self._progress.show()

    def _report_metrics(self, tuner: Tuner, trial: Record) -> None:
        result = self._results.convert(trial)
        for name in self._results.metrics:
            if isinstance(result.get(name), numbers.Real):
                tuner.call("report", name, float(result[name]))

    def _hear_trial(self, trial: Record) -> None:
        # A block that is larger than the device allows is no part of the space.
        if trial["status"] == "over_limit" and trial["reason"].startswith("the work-group has"):
            self._progress.count(None, None)
            return
        result = self._results.convert(trial)
        if self._results.add(result):
            self._progress.count(self._line(result), result.get(next(iter(self._goals))))
        if self._cache:
            self._cache.add(result)

    def _line(self, result: Record) -> str:
        keys = [*self._kernel.space.values, "time", *self._results.metrics, "status", "reason"]
        return get_config_string(result, keys, {"time": "ms"})

    def _conclude(self, results: list[Record]) -> Record | list[Record]:
        working = [result for result in results if "__error__" not in result]
        if not working:
            raise self._failure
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
