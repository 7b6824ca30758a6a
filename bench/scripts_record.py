"""For scripts.py: runs a tuning script with seeded data, and records what its calls give.

Usage: scripts_record.py PACKAGE MOST RECORD SCRIPT [ARGUMENT...]
"""

import importlib
import inspect
import math
import pickle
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


def main() -> None:
    name, most, destination, *sys.argv = sys.argv[1:]
    package: Any = importlib.import_module(name)
    tune, run = package.tune_kernel, package.run_kernel
    record: dict[str, Any] = {"valid": [], "outputs": []}
    first_launch: dict[str, Any] = {}

    def tune_kernel(*arguments: Any, **keywords: Any) -> Any:
        given = inspect.signature(tune).bind(*arguments, **keywords).arguments
        names = given["tune_params"] = thinned(given["tune_params"], int(most))
        results, environment = tune(**given)
        valid = sorted(tuple(result[key] for key in names) for result in results if "__error__" not in result)
        record["valid"].append(valid)
        if not first_launch:
            first_launch.update({key: given[key] for key in given.keys() & inspect.signature(run).parameters})
            first_launch["params"] = dict(zip(names, valid[0]))
        return results, environment

    def run_kernel(*arguments: Any, **keywords: Any) -> Any:
        outputs = run(*arguments, **keywords)
        record["outputs"] += sampled(outputs)
        return outputs

    package.tune_kernel, package.run_kernel = tune_kernel, run_kernel
    script = Path(sys.argv[0])
    sys.path[0] = str(script.parent.resolve())
    np.random.seed(1)
    if "cupy as" in script.read_text():
        importlib.import_module("cupy").random.seed(1)
    if not script.name.startswith("test_"):
        runpy.run_path(str(script), run_name="__main__")
    elif importlib.import_module("pytest").main(["-q", *sys.argv]):
        sys.exit("a test failed")
    record["ended"] = time.time()
    if first_launch:
        run_kernel(**first_launch)
    Path(destination).write_bytes(pickle.dumps(record))


if __name__ == "__main__":
    main()
