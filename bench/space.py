"""Times the counting of search spaces against Kernel Tuner's construction of them.

Each side is timed inside a running process, swarmtune by bench/space and with reading the file; and as a whole
command, Kernel Tuner's with Python's start-up and its imports. Give only T1 files that you trust: their Values are
evaluated as Python.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from kernel_tuner.searchspace import Searchspace

UNLIMITED_THREADS = 2**31
WHOLE_COMMAND = "import json, sys; from kernel_tuner.searchspace import Searchspace; Searchspace(*json.loads(sys.argv[1]))"


def median_ms(action: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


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
    their_ms = median_ms(theirs, repeats)
    our_ms = float(run(program.parent / "bench" / "space", problem))
    arguments = json.dumps([parameters, conditions, UNLIMITED_THREADS])
    their_whole_ms = median_ms(lambda: run(sys.executable, "-c", WHOLE_COMMAND, arguments), repeats)
    our_whole_ms = median_ms(ours, 20 * repeats)
    return (
        f"| {name} | {counts['valid']} of {counts['combinations']} | {their_ms:.1f} | {our_ms:.2f} "
        f"| {their_ms / our_ms:.0f} | {their_whole_ms:.0f} | {our_whole_ms:.2f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the swarmtune program")
    parser.add_argument("problems", type=Path, nargs="+", help="T1 files")
    parser.add_argument("--repeats", type=int, default=7)
    options = parser.parse_args()
    print("| Space | Valid | Kernel Tuner, ms | swarmtune, ms | Ratio | Its command, ms | Ours, ms |")
    print("|---|---|---|---|---|---|---|")
    for problem in options.problems:
        print(compare(options.program.resolve(), problem, options.repeats))


if __name__ == "__main__":
    main()
