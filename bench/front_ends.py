#!/usr/bin/env python3
"""Times the same jobs through the command, C and Python, at a usual size and at ten times that.

Times are medians for whole processes, in seconds. Each round starts with no database and cold caches.
Needs an installed swarmtune that the shell, pkg-config and Python find, and NumPy and pandas.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from database import write_cache

BENCH = Path(__file__).resolve().parent
BLOCKS = [2**power for power in range(3, 11)]
Step = tuple[str, str, str]  # the job, the interface and a shell command; a job without a name is not timed


def python(code: str) -> str:
    return f'{sys.executable} -c "import swarmtune; {code}"'


def write_problem(path: str, values: dict[str, list[int]], **parts: object) -> None:
    parameters = [{"Name": name, "Values": each} for name, each in values.items()]
    head = {"General": {"BenchmarkName": path}, "ConfigurationSpace": {"TuningParameters": parameters}}
    Path(path).write_text(json.dumps(head | parts))


def kernel(scale: int) -> Iterator[Step]:
    size = scale << 20
    Path("twice.cl").write_text("kernel void twice(global float *a) { a[get_global_id(0)] *= 2; }")
    np.random.default_rng(1).random(size, np.float32).tofile("a.bin")
    argument = {"Name": "a", "Type": "float", "MemoryType": "Vector", "AccessType": "ReadWrite", "Size": size}
    specification = {"KernelName": "twice", "KernelFile": "twice.cl", "ProblemSize": [size]}
    specification |= {"Arguments": [argument | {"FillType": "BinaryRaw", "DataSource": "a.bin"}]}
    write_problem("twice.json", {"block_size_x": BLOCKS}, KernelSpecification=specification)
    commands = {
        "command": "swarmtune tune twice.json --budget 8",
        "C": "./front_ends twice.json 8 twice.cl a.bin",
        "Python": python(
            "import numpy; a = numpy.fromfile('a.bin', 'f'); swarmtune.tune_kernel("
            f"'twice', 'twice.cl', a.size, [a], dict(block_size_x={BLOCKS}), answer=[2 * a])"
        ),
    }
    for interface, command in commands.items():
        yield "", "", "rm -rf state"
        yield "Tune a kernel on 4 MiB, 8 configurations", interface, command
        yield "The same again", interface, command


def own_code(scale: int) -> Iterator[Step]:
    budget, values = 100 * scale, {"x": list(range(1, 101)), "y": list(range(1, 101))}
    run = {"Run": "echo done; echo took $((x + y))", "Time": {"Pattern": r"took (\S+)", "Unit": "ms"}}
    write_problem("calls.json", values)
    write_problem("shell.json", values, CommandSpecification=run)
    job = "100 trials of code that takes no time"
    yield job, "command", f"swarmtune tune shell.json --budget {budget}"
    yield job, "C", f"./front_ends calls.json {budget}"
    arguments = f"lambda x, y: x + y, {values}, returns_cost=True, budget={budget}, name='sum'"
    yield job, "Python", python(f"swarmtune.tune({arguments})")


def stored(scale: int) -> Iterator[Step]:
    write_cache(Path("cache.json"), 1600 * scale)
    yield "", "", "swarmtune import cache.json --problem stored"
    yield "The best of 1,600 trials", "command", "swarmtune best stored"
    yield "The best of 1,600 trials", "Python", python("swarmtune.best('stored')")
    yield "All of them as a table", "command", "swarmtune export stored --output table.csv"
    yield "All of them as a table", "Python", python("swarmtune.results('stored')")


def flags(scale: int) -> Iterator[Step]:
    tree, names = Path("tree"), [f"part{index}" for index in range(20 * scale)]
    tree.mkdir()
    for name in names:
        steps = 200_000_000 if name == names[0] else 10
        body = f"for (unsigned i = 0; i < {steps}; i++) x += i ^ 7; return x;"
        (tree / f"{name}.c").write_text(f"unsigned {name}(unsigned x) {{ {body} }}\n")
    calls = "".join(f"unsigned {name}(unsigned); x = {name}(x);\n" for name in names)
    main = f'#include <stdio.h>\nint main(int x, char **words) {{ {calls} printf("%d", x); }}\n'
    (tree / "app.c").write_text(main)
    (tree / "Makefile").write_text("CFLAGS = -O2\napp: app.o " + " ".join(f"{name}.o" for name in names))
    for job, command in {
        "A build of 20 files, alone": "make -B",
        "`capture --build`": "swarmtune capture --build 'make -B' --output ../build -- ./app",
        "`tune --budget 4`": "swarmtune tune ../build --budget 4",
        "`apply`": "swarmtune apply -- make -B",
    }.items():
        yield job, "command", f"cd tree && {command}"


def run_round(scale: int, seconds: dict[str, dict[tuple[str, int], list[float]]]) -> None:
    state = str(Path("state").resolve())
    os.environ.update(XDG_CACHE_HOME=state, SWARMTUNE_DB=f"{state}/results.db")
    libraries = "$(pkg-config --cflags --libs swarmtune-tuner glib-2.0)"
    subprocess.run(f'cc -O2 "{BENCH}/front_ends.c" {libraries} -o front_ends', shell=True, check=True)
    for steps in kernel, own_code, stored, flags:
        for job, interface, command in steps(scale):
            start = time.perf_counter()
            done = subprocess.run(command, shell=True, capture_output=True, text=True, check=False)
            if done.returncode:
                sys.exit(f"{command}\n{done.stderr}")
            if job:
                seconds.setdefault(job, defaultdict(list))[interface, scale].append(
                    time.perf_counter() - start
                )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    seconds: dict[str, dict[tuple[str, int], list[float]]] = {}
    for scale in [1, 10] * parser.parse_args().rounds:
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            run_round(scale, seconds)
    print("| Usual, and ten times as large | Command | C | Python |\n|---|--:|--:|--:|")
    for job, times in seconds.items():
        cells = (
            ", ".join(
                f"{statistics.median(each):.3g}" for (name, _), each in times.items() if name == interface
            )
            for interface in ("command", "C", "Python")
        )
        print("|", " | ".join([job, *cells]), "|")


if __name__ == "__main__":
    main()
