"""Tunes one of the example problems with Kernel Tuner, whose own T1 reader cannot run OpenCL.

Reads a JSON request on standard input and prints a JSON answer. The time counts from the start of the search, so
it leaves out Python, the imports, the data, the reference run and the construction of the space. Give only T1 files
that you trust: their expressions are evaluated as Python.
"""

import contextlib
import json
import random
import re
import sys
import time
from pathlib import Path
from typing import Any

import numpy
from kernel_tuner import interface, util


class DistinctBudget(util.TuningBudget):  # type: ignore[misc]
    """Counts distinct configurations, where Kernel Tuner's own budget also counts those that it finds in its cache."""

    def __init__(self, cache: dict[str, Any], count: int) -> None:
        super().__init__(None, count)
        self.cache = cache

    def is_done(self) -> bool:
        self.num_fevals = len(self.cache)
        return bool(super().is_done())

    def add_evaluations(self, count: int = 1) -> None:
        pass


class TimedSearch:
    """A strategy that runs the given configurations, or else the named strategy, and notes how long that takes."""

    def __init__(self, request: dict[str, Any]) -> None:
        self.request = request
        self.seconds = 0.0

    def search(self, space: Any, runner: Any, options: Any) -> Any:
        if "configs" in self.request:
            rows = [[config[name] for name in space.param_names] for config in self.request["configs"]]
            return runner.run(rows, options)
        results = []
        options.budget = DistinctBudget(options.cache, self.request["budget"])
        while not options.budget.is_done():  # a strategy that stops early starts again
            results += interface.strategy_map[self.request["strategy"]].tune(space, runner, options)
        return results

    def tune(self, space: Any, runner: Any, options: Any) -> Any:
        start = time.perf_counter()
        results = self.search(space, runner, options)
        self.seconds = time.perf_counter() - start
        return results


def make_argument(argument: dict[str, Any], size: list[int]) -> Any:
    count = int(eval(str(argument["Size"]), {"ProblemSize": size}))
    if argument["FillType"] == "Random":
        return numpy.random.default_rng(argument["RandomSeed"]).standard_normal(count, dtype=numpy.float32)
    return numpy.full(count, argument["FillValue"], dtype=numpy.float32)


def tune(request: dict[str, Any]) -> dict[str, Any]:
    path = Path(request["problem"])
    problem = json.loads(path.read_text())
    kernel, space = problem["KernelSpecification"], problem["ConfigurationSpace"]
    size = [int(extent) for extent in request["size"].split("x")]
    arguments = [make_argument(argument, size) for argument in kernel["Arguments"]]
    job = (kernel["KernelName"], (path.parent / kernel["KernelFile"]).read_text(), tuple(size), arguments)
    options = {
        "grid_div_x": kernel["GridDivX"],
        "grid_div_y": kernel["GridDivY"],
        "compiler_options": kernel["CompilerOptions"],
        "lang": "OpenCL",
        "quiet": True,
    }
    if request.get("verify"):
        default = {parameter["Name"]: parameter["Default"] for parameter in space["TuningParameters"]}
        output = interface.run_kernel(*job, default, **options)[0]
        options |= {
            "answer": [output] + [None] * (len(arguments) - 1),
            "atol": 1e-4 * float(abs(output).max()),
        }

    random.seed(request.get("seed"))
    numpy.random.seed(request.get("seed"))
    values = {parameter["Name"]: eval(parameter["Values"]) for parameter in space["TuningParameters"]}
    conditions = [
        re.sub(r"ProblemSize\[(\d)\]", lambda match: str(size[int(match[1])]), condition["Expression"])
        for condition in space["Conditions"]
    ]
    search = TimedSearch(request)
    results, environment = interface.tune_kernel(
        *job, values, restrictions=conditions, strategy=search, **options
    )
    return {
        "seconds": search.seconds,
        "tried": len({tuple(result[name] for name in values) for result in results}),
        "best": {name: int(environment["best_config"][name]) for name in values},
    }


if __name__ == "__main__":
    with contextlib.redirect_stdout(sys.stderr):
        answer = tune(json.load(sys.stdin))
    print(json.dumps(answer))
