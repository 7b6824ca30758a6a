#!/usr/bin/env python3
"""Times each command that needs no device, whole, on usual inputs and on ones ten times as large."""

import argparse
import json
import math
import os
import shutil
import statistics
import tempfile
from pathlib import Path

from database import NAMES, measure, results, write_cache

MATMUL = Path(__file__).resolve().parent.parent / "examples/matmul"
COMMANDS = [
    "--help",
    "space matmul.json",
    "init kernels.cl --force",
    "features kernels.cl",
    "import cache.json",
    "import times.csv",
    "best",
    "list",
    "show 1",
    "compare 1 2",
    "sql SELECT(count(*))FROM(results)",
    "report --output report.html",
    "export --run 1 --output t4.json",
    "export --output table.csv",
    "remove 1",
    "replay times.csv --input 1 --budget 50",
    "predict --times times.csv --features features.csv",
]


def write_inputs(scale: int) -> None:
    """At scale 1: 8 inputs with the same 200 configurations, a cache of 1,600, and a source of one kernel."""
    inputs = round(8 * math.sqrt(scale))
    with Path("times.csv").open("w") as times, Path("features.csv").open("w") as features:
        print("input", *NAMES, "time_ms", sep=",", file=times)
        print(
            "input,size", *(f"{size},{size * 64}" for size in range(1, inputs + 2)), sep="\n", file=features
        )
        for size in range(1, inputs + 1):
            for values, time_ms in results(1600 * scale // inputs):
                cell = time_ms * (1 + abs(math.log(values[2] / size))) if time_ms else "failed"
                print(size, *values, cell, sep=",", file=times)
    write_cache(Path("cache.json"), 1600 * scale)
    kernel = "kernel void k{}(global float *a, int n) {{ for (int i = 0; i < n; i++) a[get_global_id(0)] += i; }}\n"
    Path("kernels.cl").write_text("".join(map(kernel.format, range(scale))))
    problem = json.loads((MATMUL / "matmul.json").read_text())
    problem["ConfigurationSpace"]["TuningParameters"].append(
        {"Name": "stages", "Type": "int", "Values": f"range(1, {scale + 1})", "Default": 1}
    )
    problem["ConfigurationSpace"]["Conditions"].append({"Expression": "stages * tile_k <= 256"})
    Path("matmul.json").write_text(json.dumps(problem))


def time_commands(program: Path, scale: int, repeats: int) -> list[str]:
    write_inputs(scale)
    measure(program, "import", "times.csv", "--problem", "stored", "--db", "stored.db")
    cells = []
    for command in COMMANDS:
        runs = []
        for _ in range(repeats):
            shutil.copy("stored.db", "results.db")

            runs.append(measure(program, *command.split(), "--db", "results.db"))
        cells.append(f"{1000 * statistics.median(run[0] for run in runs):.1f}")
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the swarmtune program")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    program = options.program.resolve()
    columns = []
    for scale in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            columns.append(time_commands(program, scale, options.repeats))
    print("| Command | Usual, ms | Ten times, ms |\n|---|--:|--:|")
    for command, usual, large in zip(COMMANDS, *columns, strict=True):
        print(f"| `{command}` | {usual} | {large} |")


if __name__ == "__main__":
    main()
