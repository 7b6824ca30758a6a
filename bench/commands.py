#!/usr/bin/env python3
"""Times each command that needs no device, whole, on usual inputs and on ones ten times as large.

The database for `train` is tuned first, which does need a device. Peak memory comes from GNU time.
"""

import argparse
import json
import math
import os
import shutil
import sqlite3
import statistics
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from database import NAMES, measure, results, write_cache

MATMUL = Path(__file__).resolve().parent.parent / "examples/matmul"
FIRST_CALLS = ["features kernels.cl", "init kernels.cl --force", "init sized.cl --force"]
ON_TUNED = ["train", "export tuned.json --output tuned.h"]
COMMANDS = [
    "--help",
    "space matmul.json",
    *FIRST_CALLS,
    "import cache.json",
    "import times.csv",
    "import tuned.db",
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
    *ON_TUNED,
    "apply -- true",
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
    Path("sized.cl").write_text(Path("kernels.cl").read_text().replace("i < n", "i < N"))
    problem = json.loads((MATMUL / "matmul.json").read_text())
    problem["ConfigurationSpace"]["TuningParameters"].append(
        {"Name": "stages", "Type": "int", "Values": f"range(1, {scale + 1})", "Default": 1}
    )
    problem["ConfigurationSpace"]["Conditions"].append({"Expression": "stages * tile_k <= 256"})
    Path("matmul.json").write_text(json.dumps(problem))


def tune_inputs(program: Path, scale: int) -> None:
    """At scale 1: 8 sizes with 21 configurations each."""
    Path("tuned.cl").write_text(
        "#ifndef STEPS\n#define STEPS 1\n#endif\n"
        "kernel void k(global float *a) { a[get_global_id(0)] += STEPS > 0; }\n"
    )
    measure(program, "init", "tuned.cl", "--force")
    sizes = [word for step in range(1, 8 * scale + 1) for word in ("--size", 512 * step)]
    measure(program, "tune", "tuned.json", *sizes, "--budget", 21, "--db", "tuned.db")


def prepare(program: Path, scale: int) -> None:
    if Path("stored.db").exists():
        return
    write_inputs(scale)
    tune_inputs(program, scale)
    measure(program, "import", "times.csv", "--problem", "stored", "--db", "stored.db")


def reset(command: str, is_first: bool) -> None:
    shutil.copy("tuned.db" if command in ON_TUNED else "stored.db", "results.db")
    if command == "train":
        with closing(sqlite3.connect("results.db")) as database, database:
            database.execute("DELETE FROM models")
    if is_first:
        shutil.rmtree("cache", ignore_errors=True)


def time_command(words: list[object], command: str, is_first: bool, repeats: int) -> str:
    """The cells for the median time and the peak memory."""
    seconds = []
    for _ in range(repeats):
        reset(command, is_first)
        seconds.append(measure(*words)[0])
    reset(command, is_first)
    subprocess.run(["time", "-f", "%M", "-o", "memory", *map(str, words)], capture_output=True, check=True)
    return f"{1000 * statistics.median(seconds):.1f} | {int(Path('memory').read_text()) / 1024:.0f}"


def time_commands(program: Path, clang: str, repeats: int) -> dict[str, str]:
    os.environ.update(XDG_CACHE_HOME=str(Path("cache").resolve()), SWARMTUNE_DB="results.db")
    floor = f"{clang} -x cl -target spir64 -O1 -Xclang -disable-llvm-passes -emit-llvm -c kernels.cl"
    cells = {f"`{clang}` alone": time_command(list(floor.split()), floor, False, repeats)}
    for command in COMMANDS:
        words: list[object] = [program, *command.split()]
        if command in FIRST_CALLS:
            cells[f"`{command}`, first call"] = time_command(words, command, True, repeats)
        cells[f"`{command}`"] = time_command(words, command, False, repeats)
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the swarmtune program")
    parser.add_argument("--clang", default="clang-15", help="the one that swarmtune runs")
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument("--folder", type=Path, help="keeps the inputs for the next run")
    options = parser.parse_args()
    program = options.program.resolve()
    columns = []
    with tempfile.TemporaryDirectory() as scratch:
        root = (options.folder or Path(scratch)).resolve()
        for scale in (1, 10):
            (root / str(scale)).mkdir(parents=True, exist_ok=True)
            os.chdir(root / str(scale))
            prepare(program, scale)
            columns.append(time_commands(program, options.clang, options.repeats))
    print("| Command | Usual, ms | MB | Ten times, ms | MB |\n|---|--:|--:|--:|--:|")
    for title, usual in columns[0].items():
        print(f"| {title} | {usual} | {columns[1][title]} |")


if __name__ == "__main__":
    main()
