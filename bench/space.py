"""Times `swarmtune space` against Kernel Tuner's construction of the same search spaces.

swarmtune's time is that of the whole process. Kernel Tuner's leaves out Python's start-up, the imports and
reading the file. Give only T1 files that you trust: their Values are evaluated as Python.
"""

import argparse
import json
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from kernel_tuner.searchspace import Searchspace

UNLIMITED_THREADS = 2**31


def median_ms(actions: list[Callable[[], object]], repeats: int) -> list[float]:
    """The median time of each action, taking them in turn."""
    times: list[list[float]] = [[] for _ in actions]
    for _ in range(repeats):
        for action, samples in zip(actions, times):
            start = time.perf_counter()
            action()
            samples.append(time.perf_counter() - start)
    return [1000 * statistics.median(samples) for samples in times]


def run(*command: str | Path) -> bytes:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout


def compare(program: Path, problem: Path, repeats: int) -> str:
    space = json.loads(problem.read_text())["ConfigurationSpace"]
    parameters = {entry["Name"]: list(eval(entry["Values"])) for entry in space["TuningParameters"]}
    conditions = [entry["Expression"] for entry in space.get("Conditions", [])]

    def theirs() -> int:
        return int(Searchspace(parameters, conditions, UNLIMITED_THREADS).size)

    def ours() -> bytes:
        return run(program, "space", problem, "--json")

    name = problem.stem
    try:
        theirs()
    except ValueError:
        # Kernel Tuner 1.4.0 fails on (A // B) * B == A, which it takes for a plain product.
        conditions = [f"({condition}) or False" for condition in conditions]
        name += " (conditions wrapped for Kernel Tuner)"
    counts = json.loads(ours())
    if counts["valid"] != theirs():
        raise SystemExit(f"{problem}: swarmtune counts {counts['valid']}, Kernel Tuner {theirs()}")
    [their_ms] = median_ms([theirs], repeats)
    our_ms, start_ms = median_ms([ours, lambda: run(program, "--version")], 20 * repeats)
    return (
        f"| {name} | {counts['valid']} of {counts['combinations']} | {their_ms:.1f} | {our_ms:.2f} "
        f"| {start_ms:.2f} | {their_ms / our_ms:.1f}x | {their_ms / (our_ms - start_ms):.0f}x |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the swarmtune program")
    parser.add_argument("problems", type=Path, nargs="+", help="T1 files")
    parser.add_argument("--repeats", type=int, default=7)
    options = parser.parse_args()
    print(
        "| Space | Valid | Kernel Tuner, ms | swarmtune, ms | Of which start-up, ms | Speed-up | Less start-up |"
    )
    print("|---|---|---|---|---|---|---|")
    for problem in options.problems:
        print(compare(options.program.resolve(), problem, options.repeats))


if __name__ == "__main__":
    main()
