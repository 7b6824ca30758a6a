"""For scripts.py: runs a tuning script with seeded data, and records what its calls give.

Usage: scripts_record.py PACKAGE MOST USES_PYCUDA RECORD SCRIPT [ARGUMENT...]
"""

import importlib
import inspect
import math
import pickle
import re
import runpy
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

SAMPLE = 100_000  # about so many elements of each output are kept


def thinned(parameters: dict[str, Any], most: int) -> dict[str, Any]:
    """Drops every other value of the longest list, until there are at most so many combinations."""
    parameters = dict(parameters)
    while most and math.prod(map(len, parameters.values())) > most:
        longest = max(parameters, key=lambda name: len(parameters[name]))
        parameters[longest] = parameters[longest][::2]
    return parameters


def sampled(outputs: list[Any]) -> list[Any]:
    flat = [output.ravel() for output in outputs]
    return [np.array(array[:: len(array) // SAMPLE | 1].tolist()) for array in flat]


def help_kernel_tuner(given: dict[str, Any]) -> None:
    """Works round what stops version 1.5 in its own examples."""
    given.pop("parallel", None)  # needs Ray, and uses one worker for each GPU
    for observer in given.get("observers") or ():
        if getattr(observer, "device", 0) is None:  # is not found under OpenCL
            observer.device = 0
    for key in ("answer", "arguments") if given.get("answer") else ():  # CuPy's cannot be compared
        given[key] = [item.get() if type(item).__module__ == "cupy" else item for item in given[key]]


def main() -> None:
    name, most, uses_pycuda, destination, *sys.argv = sys.argv[1:]
    script = Path(sys.argv[0])
    text = script.read_text()
    start = time.time()
    package: Any = importlib.import_module(name)
    tune, run = package.tune_kernel, package.run_kernel
    record: dict[str, Any] = {"valid": [], "searched": [], "outputs": [], "importing": time.time() - start}
    first_launch: dict[str, Any] = {}

    def tune_kernel(*arguments: Any, **keywords: Any) -> Any:
        given = inspect.signature(tune).bind(*arguments, **keywords).arguments
        names = given["tune_params"] = thinned(given["tune_params"], int(most))
        if name == "kernel_tuner":
            help_kernel_tuner(given)
        results, environment = tune(**given)
        tried = {tuple(result[key] for key in names): "__error__" not in result for result in results}
        valid = {config for config in tried if tried[config]}
        record["valid"].append(valid)
        record["searched"].append(set(tried) if given.get("strategy") else None)
        if not first_launch:
            first_launch.update({key: given[key] for key in given.keys() & inspect.signature(run).parameters})
            first = [values[0] for values in names.values()] if given.get("strategy") else min(valid)
            first_launch["params"] = dict(zip(names, first))
        return results, environment

    def run_kernel(*arguments: Any, **keywords: Any) -> Any:
        outputs = run(*arguments, **keywords)
        record["outputs"] += sampled(outputs)
        return outputs

    def call_kernel(kernel: Any, *arguments: Any) -> Any:
        outputs = call(kernel, *arguments)
        record["outputs"] += sampled([*outputs, *arguments])
        return outputs

    package.tune_kernel, package.run_kernel = tune_kernel, run_kernel
    if "PythonKernel" in text:
        kind = importlib.import_module(name + ".kernelbuilder").PythonKernel
        call, kind.__call__ = kind.__call__, call_kernel
    if name == "kernel_tuner":
        for strategy in re.findall(r"kernel_tuner\.strategies\.\w+", text):  # version 1.5 forgets to
            importlib.import_module(strategy)
        if int(uses_pycuda):
            backend = importlib.import_module("kernel_tuner.backends.pycuda").PyCudaFunctions
            package.core._select_default_cuda_backend = lambda: backend
    sys.path[0] = str(script.parent.resolve())
    np.random.seed(1)
    if "cupy as" in text:
        importlib.import_module("cupy").random.seed(1)
    if not script.name.startswith("test_"):
        runpy.run_path(str(script), run_name="__main__")
    elif importlib.import_module("pytest").main(["-q", *sys.argv]):
        sys.exit("a test failed")
    start = time.time()
    if first_launch:
        run_kernel(**first_launch)
    Path(destination).write_bytes(pickle.dumps({**record, "checking": time.time() - start}))


if __name__ == "__main__":
    main()
