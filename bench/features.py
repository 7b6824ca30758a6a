"""Runs `swarmtune features` over every .cl file below some folders, such as PolyBench, Rodinia and Parboil.

    bench/features.py --swarmtune build/swarmtune --clang clang-15 SUITE...

Macros that a suite's host code would define are found from clang's complaints, and given the value 16. It fails
if swarmtune refuses a file that clang compiles.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

REPEATS = 3
GUESSING_ROUNDS = 8


@dataclass
class Result:
    path: Path
    ms: float
    clang_ms: float
    kernels: list[dict[str, float]]


def timed(command: list[str], repeats: int) -> tuple[float, subprocess.CompletedProcess[str]]:
    times = []
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as cache:  # so that no analysis is recalled
            os.environ["XDG_CACHE_HOME"] = cache
            start = time.perf_counter()
            done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
            times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times), done


def compile_command(clang: str, path: Path, options: list[str]) -> list[str]:
    target = ["-x", "cl", "-target", "spir64", "-cl-std=CL1.2", "-O1", "-w", "-ferror-limit=0"]
    return [clang, *target, "-emit-llvm", "-c", "-o", "/dev/null", *options, str(path)]


def find_options(clang: str, path: Path) -> list[str] | None:
    """The options with which clang compiles the file, or None."""
    options = [f"-I{folder}" for folder in path.parents[:2]]
    for _ in range(GUESSING_ROUNDS):
        _, done = timed(compile_command(clang, path, options), 1)
        if done.returncode == 0:
            return options
        types = {f"-D{name}=float" for name in re.findall(r"unknown type name '([A-Z]\w*)'", done.stderr)}
        values = {f"-D{name}=16" for name in re.findall(r"undeclared identifier '([A-Z]\w*)'", done.stderr)}
        if not types and not values:
            break
        options += sorted(types or values)
    return None


def run_suite(arguments: argparse.Namespace, suite: Path, database: Path) -> tuple[int, list[Result], int]:
    """The count of files, the results, and the count of files that only swarmtune refuses."""
    paths = sorted(suite.resolve().rglob("*.cl"))
    results, refused = [], 0
    for path in paths:
        options = find_options(arguments.clang, path)
        if options is None:
            continue
        command = [arguments.swarmtune, "features", str(path), "--json", "--db", str(database)]
        ms, done = timed([*command, "--options", " ".join(options)], REPEATS)
        clang_ms, _ = timed(compile_command(arguments.clang, path, options), REPEATS)
        if done.returncode == 0:
            kernels = [kernel["static"] for kernel in json.loads(done.stdout)["kernels"]]
            results.append(Result(path, ms, clang_ms, kernels))
        elif "the source has no kernel" not in done.stderr:
            refused += 1
            print(done.stderr, file=sys.stderr)
    return len(paths), results, refused


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("suites", nargs="+", type=Path)
    parser.add_argument("--swarmtune", default="swarmtune")
    parser.add_argument("--clang", default="clang-15")
    arguments = parser.parse_args()
    print(
        "| Suite | Files | Analysed | Refused | Kernels | Free of group shape | Median ms a file"
        " | `clang -O1` alone | Worst ms a kernel |\n|---|---|---|---|---|---|---|---|---|"
    )
    failures = 0
    for suite in arguments.suites:
        with tempfile.TemporaryDirectory() as scratch:
            files, results, refused = run_suite(arguments, suite, Path(scratch) / "results.db")
        failures += refused
        if not results:
            print(f"| {suite.name} | {files} | 0 | {refused} |")
            continue
        kernels = [kernel for result in results for kernel in result.kernels]
        free = sum(not kernel["depends_on_group_shape"] for kernel in kernels)
        worst = max(results, key=lambda result: result.ms / len(result.kernels))
        print(
            f"| {suite.name} | {files} | {len(results)} | {refused} | {len(kernels)} | {free}"
            f" | {statistics.median(result.ms for result in results):.0f}"
            f" | {statistics.median(result.clang_ms for result in results):.0f}"
            f" | {worst.ms / len(worst.kernels):.0f} ({worst.path.parent.name}/{worst.path.name}) |"
        )
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
