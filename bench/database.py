#!/usr/bin/env python3
"""Times import, best, show and report on generated results.

The peer, where it is installed, is Kernel Tuner finding the best entry of the same cache file.
"""

import argparse
import importlib.util
import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

NAMES = [
    "block_size_x",
    "block_size_y",
    "tile_size_x",
    "tile_size_y",
    "vector_width",
    "unroll",
    "use_padding",
    "stages",
]
VALUES = [1, 2, 4, 8, 16, 32, 64, 128]
RUN_SIZE = 400
PEER = """
import sys, time
from kernel_tuner import util
start = time.perf_counter()
util.get_best_config(list(util.read_cache(sys.argv[1], open_cache=False)["cache"].values()), "time")
print(time.perf_counter() - start)
"""


def results(count: int) -> Iterator[tuple[list[int], float | None]]:
    """Distinct configurations in no order, with their times; one in twenty fails."""
    generator = random.Random(1)
    for row in range(count):
        index = row * 2654435761 % len(VALUES) ** len(NAMES)
        values = [VALUES[index >> 3 * place & 7] for place in range(len(NAMES))]
        time_ms = math.exp(abs(math.log(values[0] * values[1] / 128)) / 3 + generator.random())
        yield values, None if generator.random() < 0.05 else time_ms


def write_table(path: Path, count: int, run_size: int) -> None:
    with path.open("w") as file:
        print("input", *NAMES, "time_ms", sep=",", file=file)
        for row, (values, time_ms) in enumerate(results(count)):
            print(row // run_size + 1, *values, time_ms or "failed", sep=",", file=file)


def write_cache(path: Path, count: int) -> None:
    header = {"device_name": "GPU", "kernel_name": "k", "problem_size": [4096], "tune_params_keys": NAMES}
    with path.open("w") as file:
        file.write(json.dumps(header)[:-1] + ', "cache": {')
        for row, (values, time_ms) in enumerate(results(count)):
            entry: dict[str, object] = dict(zip(NAMES, values, strict=True))
            if time_ms:
                entry |= {"time": time_ms, "times": [time_ms * (1 + step / 997) for step in range(-3, 4)]}
            else:
                entry["__error__"] = "RuntimeFailedConfig"
            entry |= {"compile_time": 100 + row / 7919, "timestamp": "2030-01-02 03:04:05.678901+00:00"}
            file.write(f'{"," if row else ""}\n"{",".join(map(str, values))}": {json.dumps(entry)}')
        file.write("}\n}")


def measure(*words: object) -> tuple[float, float, str]:
    """A command's seconds, peak memory in MB, and output."""
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, words)), stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
    if status:
        sys.exit(f"failed: {words}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024, output


def time_import(program: Path, title: str, source: Path, database: Path) -> None:
    seconds, memory, output = measure(program, "import", source, "--db", database, "--json")
    trials = json.loads(output)["imported"][0]["trials"]
    print(f"| import, {title} | {trials / seconds:,.0f} trials/s | {memory:.0f} MB |", flush=True)


def time_query(program: Path, title: str, database: Path, *words: object, repeats: int = 9) -> None:
    runs = [measure(program, *words, "--db", database) for _ in range(repeats)]
    median = statistics.median(run[0] for run in runs)
    print(f"| {words[0]}, {title} | {1000 * median:,.1f} ms | {runs[0][1]:.0f} MB |", flush=True)


def one_run(program: Path, folder: Path, count: int) -> None:
    cache, database = folder / "cache.json", folder / "one.db"
    write_cache(cache, count)
    time_import(program, "Kernel Tuner cache", cache, database)
    time_query(program, "one run", database, "best")
    time_query(program, "one run", database, "show", 1)
    if importlib.util.find_spec("kernel_tuner"):
        _, memory, output = measure(sys.executable, "-c", PEER, cache)
        print(f"| Kernel Tuner, best of that cache | {1000 * float(output):,.1f} ms | {memory:.0f} MB |")


def many_runs(program: Path, folder: Path, count: int) -> None:
    table, database = folder / "many.csv", folder / "many.db"
    write_table(table, count, RUN_SIZE)
    time_import(program, "CSV table", table, database)
    title = f"{math.ceil(count / RUN_SIZE):,} runs"
    time_query(program, f"one input of {title}", database, "best", "--input", 1)
    time_query(program, f"all inputs of {title}", database, "best")
    time_query(program, f"one of {title}", database, "show", 1)
    time_query(program, title, database, "list")
    time_import(program, "another database", database, folder / "merged.db")


def exchange(program: Path, folder: Path, count: int) -> None:
    cache, database, t4 = folder / "part.json", folder / "part.db", folder / "t4.json"
    write_cache(cache, count // 10)
    measure(program, "import", cache, "--db", database)
    title = f"{count // 10:,} trials"
    time_query(program, title, database, "report", "--output", folder / "report.html", repeats=1)
    time_query(program, f"{title} as T4", database, "export", "--output", t4, repeats=1)
    time_import(program, f"{title} as T4", t4, folder / "t4.db")


def main() -> None:
    parts = {"one-run": one_run, "many-runs": many_runs, "exchange": exchange}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the swarmtune program")
    parser.add_argument("--trials", type=int, default=1_000_000)
    parser.add_argument("--only", choices=parts, help="run one part")
    options = parser.parse_args()
    print(f"| With {options.trials:,} trials | Speed | Peak memory |\n|---|--:|--:|")
    for name, part in parts.items():
        if options.only in (None, name):
            with tempfile.TemporaryDirectory() as folder:
                part(options.program.resolve(), Path(folder), options.trials)


if __name__ == "__main__":
    main()
