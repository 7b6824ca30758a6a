#!/usr/bin/env python3
"""Captures, tunes and runs unmodified applications, and times their kernels in the applications themselves.

    bench/applications.py build/swarmtune MANIFEST WORK STEP... [--only PATTERN] [--mode default|opt-in]

application_programs.py describes the manifest. Each step keeps its results in the folder WORK, so the
steps can be taken one by one, and for a few programs at a time:

  capture     runs each program plainly and under `capture`
  search      tunes with 30 measurements a kernel
  exhaustive  tries everything, in a copy of the search's database, whose trials it reuses
  predict     predicts, in a copy of the database --trained, from `swarmtune train --kernels`
  check       runs each program under `apply` with each of those, which also fills the driver's cache
  time        does so again, interleaved with plain runs, for --rounds, and sums the kernels' times
  whole       likewise times whole runs with the search's settings, with nothing attached
  report      prints the tables
"""

import argparse
import json
import math
import shutil
import statistics
import subprocess
import time
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import numpy as np
from application_programs import Program, read_manifest, run, verdict

MODES = {"default": ("proven", "safe"), "opt-in": ("checked", "fast")}
METHODS = ("search", "exhaustive", "predict")
VARIANTS = [f"{method}.{mode}" for mode in MODES for method in METHODS]
PLAIN = "plain"
MEAN = "geometric mean"


class Bench:
    """A variant is PLAIN, or 'METHOD.MODE'."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.swarmtune: Path = arguments.swarmtune.resolve()
        self.work: Path = arguments.work.resolve()
        self.modes: list[str] = arguments.mode or list(MODES)
        self.timer = self.work / "kernel_time.so"

    def path(self, program: Program, name: str) -> Path:
        folder = self.work / "results" / program.name
        folder.mkdir(parents=True, exist_ok=True)
        return folder / name

    def save(self, program: Program, name: str, value: object) -> None:
        self.path(program, f"{name}.json").write_text(json.dumps(value))

    def load(self, program: Program, name: str) -> Any:
        path = self.path(program, f"{name}.json")
        return json.loads(path.read_text()) if path.exists() else {}

    def database(self, program: Program, variant: str) -> Path:
        """A prediction has its own, so that it learns nothing from the other programs."""
        method = variant.split(".")[0]
        return self.path(program, f"{variant}.db") if method == "predict" else self.work / f"{method}.db"

    def options(self, program: Program, variant: str) -> list[object]:
        shapes, flags = MODES[variant.split(".")[1]]
        return [
            "--db",
            self.database(program, variant),
            "--shapes",
            program.shapes or shapes,
            "--flags",
            flags,
        ]

    def prepare(self, step: str) -> None:
        self.work.mkdir(parents=True, exist_ok=True)
        searched, complete = self.work / "search.db", self.work / "exhaustive.db"
        if step == "exhaustive" and searched.exists() and not complete.exists():
            shutil.copy(searched, complete)
        if step in ("check", "time"):
            source = Path(__file__).with_name("kernel_time.c")
            subprocess.run(["cc", "-O2", "-w", "-shared", "-fPIC", "-o", self.timer, source], check=True)

    def capture(self, program: Program) -> str:
        plain = run(program)
        if plain.failure:
            return f"FAILED by itself: {plain.failure}\n{plain.log}"
        self.path(program, "output").write_bytes(plain.output)
        folder = self.work / "captures" / program.name
        shutil.rmtree(folder, ignore_errors=True)
        folder.parent.mkdir(exist_ok=True)
        result = run(program, [self.swarmtune, "capture", "--output", folder, "--"])
        outcome = verdict(program, result, plain.output, is_exact=True)
        if result.failure:
            return f"{outcome}\n{result.log}"
        kernels = json.loads((folder / "capture.json").read_text())["kernels"]
        self.save(program, "capture", {"verdict": outcome, "seconds": result.seconds, "kernels": kernels})
        return f"{outcome}, {len(kernels)} kernels"

    def settle(self, program: Program, method: str, *words: object) -> str:
        """Runs `tune` or `predict` on the capture, in each mode."""
        notes = []
        for mode in self.modes:
            variant = f"{method}.{mode}"
            command = [self.swarmtune, *words, self.work / "captures" / program.name, "--json"]
            command += [*self.options(program, variant), "--min-share", self.arguments.min_share]
            start = time.perf_counter()
            process = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
            answer = json.loads(process.stdout or "{}") | {"seconds": time.perf_counter() - start}
            if process.returncode:
                notes.append(f"{mode} FAILED: {answer.get('error', process.stderr)}")
                continue
            self.save(program, variant, answer)
            notes.append(f"{mode} {answer.get('measured', 0)} trials, claims {answer.get('speedup', 1):.2f}x")
        return "; ".join(notes)

    def tune(self, program: Program, method: str, *words: object) -> str:
        workers = ["--workers", self.arguments.workers] if self.arguments.workers else []
        return self.settle(program, method, "tune", *words, *workers)

    def search(self, program: Program) -> str:
        return self.tune(program, "search", "--kernel-budget", 30)

    def exhaustive(self, program: Program) -> str:
        return self.tune(program, "exhaustive", "--strategy", "exhaustive")

    def predict(self, program: Program) -> str:
        for mode in self.modes:
            shutil.copy(self.arguments.trained, self.database(program, f"predict.{mode}"))
        return self.settle(program, "predict", "predict")

    def variants(self, program: Program) -> list[str]:
        names = [f"{method}.{mode}" for mode in self.modes for method in self.arguments.method or METHODS]
        return [name for name in names if self.path(program, f"{name}.json").exists()]

    def run_whole(self, program: Program, variant: str, *options: str, **environment: str) -> dict[str, Any]:
        prefix: list[object] = []
        if variant != PLAIN:
            prefix = [self.swarmtune, "apply", *self.options(program, variant), *options, "--"]
        result = run(program, prefix, environment)
        plain_output = self.path(program, "output").read_bytes()
        outcome = verdict(program, result, plain_output, is_exact=not variant.endswith("opt-in"))
        return {"verdict": outcome, "seconds": result.seconds}

    def run_timed(self, program: Program, variant: str) -> dict[str, Any]:
        times = self.path(program, "launches")
        times.write_text("")
        result = self.run_whole(
            program, variant, "--always-build", OPENCL_LAYERS=str(self.timer), KERNEL_TIME_FILE=str(times)
        )
        kernels: Counter[str] = Counter()
        for line in times.read_text().splitlines():
            name, nanoseconds = line.split(" ")
            kernels[name] += int(nanoseconds)
        times.unlink()
        return result | {"kernel_ns": kernels}

    def check(self, program: Program) -> str:
        return "; ".join(
            f"{variant} {self.run_timed(program, variant)['verdict']}" for variant in self.variants(program)
        )

    def interleave(
        self, program: Program, step: str, variants: list[str], runner: Callable[[Program, str], object]
    ) -> str:
        """Keeps each variant's runs with the plain runs that were made between them."""
        order = [PLAIN, *variants]
        runs: dict[str, list[object]] = {variant: [] for variant in order}
        for turn in range(self.arguments.rounds):
            for variant in order[::-1] if turn % 2 else order:
                runs[variant].append(runner(program, variant))
        pairs = {variant: {"runs": runs[variant], PLAIN: runs[PLAIN]} for variant in variants}
        self.save(program, step, self.load(program, step) | pairs)
        return "; ".join(f"{name} {speedup(pair):.2f}x" for name, pair in pairs.items())

    def time(self, program: Program) -> str:
        return self.interleave(program, "time", self.variants(program), self.run_timed)

    def whole(self, program: Program) -> str:
        searched = [variant for variant in self.variants(program) if variant.startswith("search")]
        return self.interleave(program, "whole", searched, self.run_whole)


def typical_ms(runs: list[dict[str, Any]]) -> float:
    """The lower quartile, of kernel time where it was taken, else of whole time. On a shared processor up to
    half of the runs lose a core for a while, and the fastest is a rare lucky one."""
    times = [
        1e-6 * sum(one["kernel_ns"].values()) if "kernel_ns" in one else 1e3 * one["seconds"] for one in runs
    ]
    return float(np.percentile(times, 25))


def speedup(pair: dict[str, Any]) -> float:
    """Not a number if a run failed."""
    if any(one["verdict"].startswith("FAILED") for one in pair["runs"] + pair[PLAIN]):
        return math.nan
    return typical_ms(pair[PLAIN]) / typical_ms(pair["runs"])


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |")


def gains(bench: Bench, programs: list[Program], step: str, variant: str) -> dict[str, float]:
    pairs = {program.name: bench.load(program, step).get(variant) for program in programs}
    return {name: speedup(pair) for name, pair in pairs.items() if pair}


def print_table(bench: Bench, programs: list[Program]) -> None:
    """For kernel time and then whole time: the plain milliseconds, and each variant's speed-up."""
    columns: dict[str, dict[str, str]] = {}
    for step in ("time", "whole"):
        timed = {program.name: list(bench.load(program, step).values()) for program in programs}
        columns[f"{step} ms"] = {
            name: f"{typical_ms(pairs[0][PLAIN]):.1f}" for name, pairs in timed.items() if pairs
        }
        for variant in VARIANTS:
            if column := gains(bench, programs, step, variant):
                column[MEAN] = statistics.geometric_mean(column.values())
                columns[f"{step} {variant}"] = {name: f"{gain:.2f}" for name, gain in column.items()}
    print_row(["Program", *columns])
    print("|---|" + "--:|" * len(columns))
    for name in [*(program.name for program in programs), MEAN]:
        print_row([name, *(column.get(name, "") for column in columns.values())])


def print_share_of_gain(bench: Bench, programs: list[Program], mode: str) -> None:
    sides = [gains(bench, programs, "time", f"{method}.{mode}") for method in ("search", "exhaustive")]
    if both := sides[0].keys() & sides[1].keys():
        found, best = (statistics.geometric_mean(side[name] for name in both) for side in sides)
        print(
            f"{mode}, {len(both)} programs: search {found:.3f}x, exhaustive {best:.3f}x: "
            f"{(found - 1) / (best - 1):.0%} of the gain"
        )


def print_effort(bench: Bench, programs: list[Program], variant: str) -> None:
    if answers := [answer for program in programs if (answer := bench.load(program, variant))]:
        entries = [entry for answer in answers for entry in answer.get("runs", [])]
        seen = {Path(entry["file"]).parent for entry in entries}
        print(
            f"{variant}: {len(answers)} programs, {len(seen)} kernels, "
            f"{sum(answer.get('measured', 0) for answer in answers)} new trials, "
            f"{sum(answer['seconds'] for answer in answers):.0f} s"
        )


def print_differences(bench: Bench, program: Program) -> None:
    verdicts = {("capture", bench.load(program, "capture").get("verdict", "not run"))}
    for step in ("time", "whole"):
        for variant, pair in bench.load(program, step).items():
            verdicts |= {(variant, one["verdict"]) for one in pair["runs"]}
            verdicts |= {(PLAIN, one["verdict"]) for one in pair[PLAIN]}
    for variant, outcome in sorted(verdicts):
        if outcome not in ("identical", "verified"):
            print(f"{program.name}, {variant}: {outcome}")


def report(bench: Bench, programs: list[Program]) -> None:
    print_table(bench, programs)
    print(f"\n{sum(len(bench.load(program, 'capture').get('kernels', [])) for program in programs)} kernels")
    for mode in MODES:
        print_share_of_gain(bench, programs, mode)
    for variant in VARIANTS:
        print_effort(bench, programs, variant)
    for program in programs:
        print_differences(bench, program)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("swarmtune", "manifest", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("steps", nargs="+", choices=["capture", *METHODS, "check", "time", "whole", "report"])
    parser.add_argument(
        "--only", action="append", metavar="PATTERN", help="programs by name; may be repeated"
    )
    parser.add_argument("--mode", action="append", choices=MODES)
    parser.add_argument("--method", action="append", choices=METHODS, help="what to check and time")
    parser.add_argument("--trained", type=Path, help="the database that predict starts from")
    parser.add_argument("--min-share", default=2, help="the least percentage of kernel time that is tuned")
    parser.add_argument("--workers", help="passed to tune")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--jobs", type=int, default=1, help="programs at once, except in time and whole")
    arguments = parser.parse_args()
    if "predict" in arguments.steps and not arguments.trained:
        parser.error("predict needs --trained")
    return arguments


def take_step(bench: Bench, step: str, programs: list[Program]) -> None:
    def take(program: Program) -> None:
        start = time.perf_counter()
        note = getattr(bench, step)(program)
        print(f"{step} {program.name} ({time.perf_counter() - start:.1f} s): {note}", flush=True)

    bench.prepare(step)
    with ThreadPoolExecutor(1 if step in ("time", "whole") else bench.arguments.jobs) as pool:
        list(pool.map(take, programs))


def main() -> None:
    arguments = parse_arguments()
    bench = Bench(arguments)
    programs = [
        program
        for program in read_manifest(arguments.manifest)
        if any(fnmatch(program.name, pattern) for pattern in arguments.only or ["*"])
    ]
    for step in arguments.steps:
        if step == "report":
            report(bench, programs)
        else:
            take_step(bench, step, programs)


if __name__ == "__main__":
    main()
