"""Tunes a T1 file with Kernel Tuner, whose own reader takes neither OpenCL nor KTT's dialect.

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
from kernel_tuner.backends import nvcuda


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
        options.budget = DistinctBudget(options.cache, min(self.request["budget"], space.size))
        while not options.budget.is_done():  # a strategy that stops early starts again
            results += interface.strategy_map[self.request["strategy"]].tune(space, runner, options)
        return results

    def tune(self, space: Any, runner: Any, options: Any) -> Any:
        start = time.perf_counter()
        results = self.search(space, runner, options)
        self.seconds = time.perf_counter() - start
        return results


def heed_launch_errors() -> None:
    """Kernel Tuner 1.5 overlooks a CUDA launch that the driver refuses, which then wins by taking no time."""
    check = nvcuda.cuda_error_check

    def check_launches_too(result: Any) -> None:
        if isinstance(result, tuple) and re.search("OUT_OF_RESOURCES|INVALID_VALUE", result[0].name):
            raise RuntimeError("too many resources requested for launch")  # its words for one to skip
        check(result)

    nvcuda.cuda_error_check = check_launches_too


def make_argument(argument: dict[str, Any], names: dict[str, Any]) -> Any:
    kind = numpy.dtype({"float": "float32"}.get(argument["Type"], argument["Type"]))
    if argument["MemoryType"] == "Scalar":
        return kind.type(argument["FillValue"])
    count = int(eval(str(argument["Size"]), names))
    if argument["FillType"] == "Generator":
        return numpy.array([eval(argument["DataSource"], names | {"i": i}) for i in range(count)], kind)
    if argument["FillType"] == "Constant":
        return numpy.full(count, argument["FillValue"], kind)
    numbers, bound = numpy.random.default_rng(argument.get("RandomSeed", 0)), argument.get("FillValue")
    return (numbers.uniform(0, bound, count) if bound else numbers.standard_normal(count)).astype(kind)


def describe_launch(kernel: dict[str, Any], size: list[int] | None) -> tuple[Any, dict[str, Any]]:
    """The problem size and the options that go with it. KTT's GlobalSize becomes a function that gives the grid."""
    if size:
        return tuple(size), {
            f"grid_div_{axis.lower()}": kernel.get(f"GridDiv{axis}") or None for axis in "XYZ"
        }
    sides = [kernel["LocalSize"].get(axis, "1") for axis in "XYZ"]
    counts_items = kernel.get("GlobalSizeType", kernel["Language"]) == "OpenCL"

    def grid(config: dict[str, Any]) -> list[int]:
        return [
            eval(kernel["GlobalSize"].get(axis, "1"), dict(config))
            // (eval(side, dict(config)) if counts_items else 1)
            for axis, side in zip("XYZ", sides, strict=True)
        ]

    names = [side for side in sides if side != "1"]
    return grid, {"block_size_names": names} | {f"grid_div_{axis}": ["1"] for axis in "xyz"}


def tune(request: dict[str, Any]) -> dict[str, Any]:
    path = Path(request["problem"])
    problem = json.loads(path.read_text())
    kernel, space = problem["KernelSpecification"], problem["ConfigurationSpace"]
    values = {parameter["Name"]: eval(parameter["Values"]) for parameter in space["TuningParameters"]}
    size = (
        [int(extent) for extent in request["size"].split("x")]
        if request["size"]
        else kernel.get("ProblemSize")
    )
    arguments = [make_argument(argument, values | {"ProblemSize": size}) for argument in kernel["Arguments"]]
    problem_size, options = describe_launch(kernel, size)
    job = (kernel["KernelName"], (path.parent / kernel["KernelFile"]).read_text(), problem_size, arguments)
    symbols = {
        argument["Name"]: data
        for argument, data in zip(kernel["Arguments"], arguments, strict=True)
        if argument.get("MemType") == "Constant"
    }
    options |= {
        "compiler_options": [option for option in kernel["CompilerOptions"] if option],
        "cmem_args": symbols or None,
        "lang": "nvcuda" if kernel["Language"] == "CUDA" else "OpenCL",
        "quiet": True,
    }
    if request.get("verify"):
        default = {parameter["Name"]: parameter["Default"] for parameter in space["TuningParameters"]}
        output = interface.run_kernel(*job, default, **options)[0]
        options |= {
            "answer": [output] + [None] * (len(arguments) - 1),
            "atol": 1e-4 * float(abs(output).max()),
        }

    heed_launch_errors()
    random.seed(request.get("seed"))
    numpy.random.seed(request.get("seed"))
    conditions = [
        re.sub(r"ProblemSize\[(\d)\]", lambda match: str(size[int(match[1])]), condition["Expression"])
        for condition in space["Conditions"]
    ]
    if not size:  # Kernel Tuner's shortcuts for comparisons fail on some of KTT's conditions
        conditions = [f"({condition}) or False" for condition in conditions]
    search = TimedSearch(request)
    results, environment = interface.tune_kernel(
        *job, values, restrictions=conditions, strategy=search, **options
    )
    return {
        "device": environment["device_name"],
        "seconds": search.seconds,
        "tried": len({tuple(result[name] for name in values) for result in results}),
        "refused": sum(isinstance(result.get("__error__"), util.RuntimeFailedConfig) for result in results),
        "best": {name: int(environment["best_config"][name]) for name in values},
    }


if __name__ == "__main__":
    with contextlib.redirect_stdout(sys.stderr):
        answer = tune(json.load(sys.stdin))
    print(json.dumps(answer))
