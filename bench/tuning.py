"""Benchmarks `swarmtune tune` on the examples or on other T1 files, OpenCL or CUDA. Every run has cold caches.

pace    configurations a second against Kernel Tuner, on the same random configurations
race    the winner in a share of the time of Kernel Tuner's search, against its winner
winner  how far the winner is from the best of those tried, by a long separate measurement
start   the time from the command's start to the end of its first trial
flags   what the compiler's parameters add to a search of the same budget
"""

import argparse
import json
import math
import os
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent
LARGE = {"matmul": "4096x4096", "reduction": "67108864", "stencil2d": "4096x4096", "transpose": "4096x4096"}
SMALL = {"matmul": "256x256", "reduction": "8388608", "stencil2d": "1024x1024", "transpose": "2048x2048"}

Config = dict[str, Any]


def run_cold(command: list[str], request: object = None) -> tuple[Any, float]:
    """A command's JSON and its wall time, with a new database and empty compiler caches."""
    with tempfile.TemporaryDirectory(dir=Path.home()) as folder:
        places = {
            name: folder for name in ("XDG_CACHE_HOME", "XDG_DATA_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH")
        }
        environment = os.environ | places | {"SWARMTUNE_DB": f"{folder}/results.db"}
        start = time.perf_counter()
        done = subprocess.run(
            command, input=json.dumps(request), env=environment, capture_output=True, text=True, check=False
        )
        seconds = time.perf_counter() - start
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(command)}\n{done.stderr}")
    return json.loads(done.stdout), seconds


@dataclass
class Example:
    program: str
    path: str
    size: str | None = None  # for the file's own

    @property
    def name(self) -> str:
        return Path(self.path).stem

    def swarmtune(self, command: str, *options: object) -> tuple[Any, float]:
        size = ["--size", self.size] if self.size else []
        return run_cold([self.program, command, self.path, *size, "--json", *map(str, options)])

    def kernel_tuner(self, **request: object) -> Any:
        peer = [sys.executable, str(BENCH / "kernel_tuner_peer.py")]
        return run_cold(peer, {"problem": self.path, "size": self.size, **request})[0]

    def measure(self, configs: list[Config], rounds: int) -> list[float]:
        texts = [",".join(f"{name}={value}" for name, value in config.items()) for config in configs]
        answer, _ = self.swarmtune("measure", "--rounds", rounds, *(f"--config={text}" for text in texts))
        for trial in answer["trials"]:
            if trial["status"] != "ok":
                print(f"{self.name}: {trial['config']} fails: {trial['reason']}", file=sys.stderr)
        return [trial["time_ms"] or math.inf for trial in answer["trials"]]


def print_row(*cells: object) -> None:
    print(
        "| " + " | ".join(f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells) + " |",
        flush=True,
    )


def check_devices(ours: Any, theirs: Any) -> None:
    """pyopencl may bring a loader of its own, which finds other platforms."""
    if ours["device"].strip() != theirs["device"].strip():
        raise SystemExit(f"swarmtune ran on {ours['device']}, and Kernel Tuner on {theirs['device']}")


def pace(examples: list[Example], options: argparse.Namespace) -> None:
    print_row("Problem", "Size", "Tried", "Passed", "Kernel Tuner, s", "swarmtune, s", "Ratio")
    ratios = []
    for example in examples:
        ours, seconds = example.swarmtune(
            "tune", "--strategy=random", "--flags=none", "--budget", options.budget
        )
        theirs = example.kernel_tuner(
            configs=[trial["config"] for trial in ours["trials"]], verify=options.verify
        )
        check_devices(ours, theirs)
        assert theirs["tried"] == len(ours["trials"]) and not ours["reused"]
        passed = sum(trial["status"] == "ok" for trial in ours["trials"])
        ratios.append(theirs["seconds"] / seconds)
        print_row(
            example.name, ours["input"], theirs["tried"], passed, theirs["seconds"], seconds, ratios[-1]
        )
    print(f"Geometric mean: {statistics.geometric_mean(ratios):.2f}x")


def race(examples: list[Example], options: argparse.Namespace) -> None:
    print_row(
        "Problem", "Seed", "Kernel Tuner, s", "tried", "ms", "swarmtune, s", "tried", "ms", "Time ratio"
    )
    for example in examples:
        for seed in range(1, options.seeds + 1):
            theirs = example.kernel_tuner(strategy=options.strategy, budget=options.budget, seed=seed)
            limit = options.share * theirs["seconds"]
            ours, seconds = example.swarmtune("tune", "--strategy=swarm", "--seed", seed, "--time", limit)
            check_devices(ours, theirs)
            their_ms, our_ms = example.measure([theirs["best"], ours["best"]["config"]], options.rounds)
            their_cells = (theirs["seconds"], theirs["tried"], their_ms)
            print_row(example.name, seed, *their_cells, seconds, ours["measured"], our_ms, our_ms / their_ms)


def winner(examples: list[Example], options: argparse.Namespace) -> None:
    """One measurement a problem judges all its runs: it covers what any of them saw near its best."""
    print_row("Problem", "Judged", "Winner's time over the best of those tried, by run")
    for example in examples:
        search = ("tune", "--flags=none", "--strategy", options.strategy, "--budget", options.budget)
        runs = [example.swarmtune(*search, "--seed", seed)[0] for seed in range(1, options.seeds + 1)]
        rivals = [
            {
                json.dumps(trial["config"])
                for trial in run["trials"]
                if trial["status"] == "ok" and trial["time_ms"] <= options.reach * run["best"]["time_ms"]
            }
            for run in runs
        ]
        judged = sorted(set.union(*rivals))
        times = dict(
            zip(judged, example.measure([json.loads(key) for key in judged], options.rounds), strict=True)
        )
        losses = [
            times[json.dumps(run["best"]["config"])] / min(times[key] for key in keys)
            for run, keys in zip(runs, rivals, strict=True)
        ]
        print_row(example.name, len(judged), " ".join(f"{loss:.3f}" for loss in losses))


def start(examples: list[Example], options: argparse.Namespace) -> None:
    print_row("Problem", "Seed", "First trial ends, s", "Its build, s", "The rest, s")
    for example in examples:
        for seed in range(1, options.seeds + 1):
            with tempfile.TemporaryDirectory() as folder:
                path, begun = f"{folder}/results.db", time.time()
                example.swarmtune("tune", "--seed", seed, "--budget", options.budget, "--db", path)
                with closing(sqlite3.connect(path)) as database:
                    query = "SELECT min(measured_at), build_time_ms / 1000 FROM trials WHERE status = 'ok'"
                    ended, build = database.execute(query).fetchone()
            print_row(example.name, seed, ended - begun, build, ended - begun - build)


def flags(examples: list[Example], options: argparse.Namespace) -> None:
    print_row("Problem", "Seed", "none, ms", "safe, ms", "Speed-up", "Its options")
    for example in examples:
        for seed in range(1, options.seeds + 1):
            search = ("tune", "--strategy", options.strategy, "--seed", seed, "--budget", options.budget)
            plain, flagged = (
                example.swarmtune(*search, "--flags", level)[0]["best"] for level in ("none", "safe")
            )
            plain_ms, flagged_ms = example.measure([plain["config"], flagged["config"]], options.rounds)
            added = [word for word in flagged["build_options"].split() if not word.startswith("-D")]
            print_row(example.name, seed, plain_ms, flagged_ms, plain_ms / flagged_ms, " ".join(added))


def main() -> None:
    benchmarks = {"pace": pace, "race": race, "winner": winner, "start": start, "flags": flags}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("program", help="the swarmtune program")
    parser.add_argument("problems", nargs="*", help="names of examples (default: all four), or T1 files")
    parser.add_argument("--large", action="store_true", help="use sizes for a GPU")
    parser.add_argument("--budget", type=int, required=True, help="configurations; in a race, Kernel Tuner's")
    parser.add_argument("--verify", action="store_true", help="pace: Kernel Tuner verifies too")
    parser.add_argument(
        "--strategy", help="race: Kernel Tuner's (genetic_algorithm); else swarmtune's (swarm)"
    )
    parser.add_argument("--share", type=float, default=0.1, help="race: of Kernel Tuner's time")
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=100, help="of the measurement that judges")
    parser.add_argument("--reach", type=float, default=2, help="winner: judge all within this ratio of it")
    options = parser.parse_intermixed_args()
    options.strategy = options.strategy or ("genetic_algorithm" if options.benchmark == "race" else "swarm")
    sizes = LARGE if options.large else SMALL
    examples = [
        Example(options.program, str(BENCH.parent / "examples" / name / f"{name}.json"), sizes[name])
        if name in sizes
        else Example(options.program, name)
        for name in options.problems or sizes
    ]
    benchmarks[options.benchmark](examples, options)


if __name__ == "__main__":
    main()
