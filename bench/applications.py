#!/usr/bin/env python3
"""Captures, tunes and runs unmodified applications, and times their kernels in the applications themselves.

    bench/applications.py build/swarmtune MANIFEST WORK STEP... [--only PATTERN] [--mode default|opt-in]

application_programs.py describes the manifest. Each step keeps its results in the folder WORK, so the
steps can be taken one by one, and for a few programs at a time:

  capture     runs each program plainly and under `capture`
  search      tunes with --budget measurements a kernel
  exhaustive  tries everything, or --most, in a copy of the search's database, whose trials it reuses
  predict     predicts, in a copy of the database --trained, from `swarmtune train --kernels`
  check       runs each program under `apply` with each of those, notes what it changed, and so also fills
              the driver's cache
  time        adds --rounds in which it does so again, with two plain runs, all in a random order, and sums
              the kernels' times
  whole       likewise times whole runs with the search's settings, with nothing attached
  report      prints the tables, among them how much kernel time the default search had something to try for
"""

import argparse
import hashlib
import json
import random
import shutil
import subprocess
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from application_programs import Program, Run, read_manifest, run, verdict
from application_report import METHODS, MODES, PLAIN, UNCHANGED, Results, report

TIMING_STEPS = ("time", "whole")


class Bench:
    """A variant is one of PLAIN, or 'METHOD.MODE'."""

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

    def results(self, program: Program) -> Results:
        return Results(self.path(program, ""))

    def database(self, program: Program, variant: str) -> Path:
        """A prediction has its own, so that it learns nothing from the other programs."""
        name = f"{variant}.db"
        return self.path(program, name) if variant.startswith("predict") else self.work / name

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
        for mode in self.modes if step == "exhaustive" else ():
            searched, complete = (self.work / f"{method}.{mode}.db" for method in ("search", step))
            if searched.exists() and not complete.exists():
                shutil.copy(searched, complete)
        if step == "time":
            source = Path(__file__).with_name("kernel_time.c")
            subprocess.run(["cc", "-O2", "-w", "-shared", "-fPIC", "-o", self.timer, source], check=True)

    def capture(self, program: Program) -> str:
        folder = self.work / "captures" / program.name
        shutil.rmtree(folder, ignore_errors=True)
        folder.parent.mkdir(exist_ok=True)
        # First, since a program that has kept binaries of its own no longer shows their sources.
        result = run(program, [self.swarmtune, "capture", "--output", folder, "--"])
        plain = run(program)
        if plain.failure:
            return f"FAILED by itself: {plain.failure}\n{plain.log}"
        self.path(program, "output").write_bytes(plain.output)
        outcome = verdict(program, result, plain.output, is_exact=True)
        if result.failure:
            return f"{outcome}\n{result.log}"
        kernels = json.loads((folder / "capture.json").read_text())["kernels"]
        self.results(program).save(
            "capture", {"verdict": outcome, "seconds": result.seconds, "kernels": kernels}
        )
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
            self.results(program).save(variant, answer)
            notes.append(f"{mode} {answer.get('measured', 0)} trials, claims {answer.get('speedup', 1):.2f}x")
        return "; ".join(notes)

    def tune(self, program: Program, method: str, *words: object) -> str:
        workers = ["--workers", self.arguments.workers] if self.arguments.workers else []
        return self.settle(program, method, "tune", *words, *workers)

    def search(self, program: Program) -> str:
        return self.tune(program, "search", "--kernel-budget", self.arguments.budget)

    def exhaustive(self, program: Program) -> str:
        most = self.arguments.most
        return self.tune(
            program, "exhaustive", *(["--kernel-budget", most] if most else ["--strategy", "exhaustive"])
        )

    def predict(self, program: Program) -> str:
        for mode in self.modes:
            shutil.copy(self.arguments.trained, self.database(program, f"predict.{mode}"))
        return self.settle(program, "predict", "predict")

    def variants(self, program: Program) -> list[str]:
        names = [f"{method}.{mode}" for mode in self.modes for method in self.arguments.method or METHODS]
        return [name for name in names if self.path(program, f"{name}.json").exists()]

    def run_variant(
        self, program: Program, variant: str, *options: str, **environment: str
    ) -> tuple[Run, str]:
        """Gives the run and its verdict."""
        prefix: list[object] = []
        if variant not in PLAIN:
            prefix = [self.swarmtune, "apply", *self.options(program, variant), *options, "--"]
        result = run(program, prefix, environment)
        plain_output = self.path(program, "output").read_bytes()
        return result, verdict(program, result, plain_output, is_exact=not variant.endswith("opt-in"))

    def run_whole(self, program: Program, variant: str) -> dict[str, Any]:
        result, outcome = self.run_variant(program, variant)
        return {"verdict": outcome, "ms": 1e3 * result.seconds}

    def run_timed(self, program: Program, variant: str) -> dict[str, Any]:
        times = self.path(program, "launches")
        times.write_text("")
        layer = {
            "OPENCL_LAYERS": str(self.timer),
            "KERNEL_TIME_FILE": str(times),
            "KERNEL_TIME_LOCKS": str(self.work),
        }
        _, outcome = self.run_variant(program, variant, "--always-build", **layer)
        kernels: Counter[str] = Counter()
        for line in times.read_text().splitlines():
            name, nanoseconds = line.split(" ")
            kernels[name] += int(nanoseconds)
        times.unlink()
        return {"verdict": outcome, "ms": 1e-6 * kernels.total(), "kernel_ns": kernels}

    def check(self, program: Program) -> str:
        checks = {}
        for variant in self.variants(program):
            result, outcome = self.run_variant(program, variant, "--always-build", "--json")
            changed = json.loads(result.printed or "{}").get("changed", [])
            rows = sorted(json.dumps(row | {"speedup": None}) for row in changed)
            changes = hashlib.sha256(repr(rows).encode()).hexdigest()[:8] if rows else UNCHANGED
            checks[variant] = {"verdict": outcome, "changes": changes, "changed": changed}
        results = self.results(program)
        results.save("check", results.load("check") | checks)
        return "; ".join(f"{name} {check['verdict']}, {check['changes']}" for name, check in checks.items())

    def add_round(
        self,
        program: Program,
        step: str,
        variants: list[str],
        runner: Callable[[Program, str], dict[str, Any]],
    ) -> str:
        results = self.results(program)
        keyed = {name: name for name in PLAIN} | {results.key(step, name): name for name in variants}
        runs = {key: runner(program, keyed[key]) for key in random.sample(list(keyed), len(keyed))}
        results.save(step, [*results.load(step), runs])
        return "; ".join(f"{keyed[key]} {one['ms']:.4g}" for key, one in runs.items())

    def time(self, program: Program) -> str:
        checked = [name for name in self.variants(program) if name in self.results(program).load("check")]
        return self.add_round(program, "time", checked, self.run_timed)

    def whole(self, program: Program) -> str:
        searched = [variant for variant in self.variants(program) if variant.startswith("search")]
        return self.add_round(program, "whole", searched, self.run_whole)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("swarmtune", "manifest", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("steps", nargs="+", choices=["capture", *METHODS, "check", *TIMING_STEPS, "report"])
    parser.add_argument(
        "--only", action="append", metavar="PATTERN", help="programs by name; may be repeated"
    )
    parser.add_argument("--mode", action="append", choices=MODES)
    parser.add_argument("--method", action="append", choices=METHODS, help="what to check and time")
    parser.add_argument("--trained", type=Path, help="the database that predict starts from")
    parser.add_argument("--min-share", default=2, help="the least percentage of kernel time that is tuned")
    parser.add_argument("--budget", default=30, help="the search's trials for each kernel")
    parser.add_argument("--most", help="bounds the exhaustive step: a search of so many trials a kernel")
    parser.add_argument("--workers", help="passed to tune")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument(
        "--jobs", type=int, default=1, help="programs at once, except in whole; time on a processor needs 1"
    )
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
    with ThreadPoolExecutor(1 if step == "whole" else bench.arguments.jobs) as pool:
        for _ in range(bench.arguments.rounds if step in TIMING_STEPS else 1):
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
            report([bench.results(program) for program in programs])
        else:
            take_step(bench, step, programs)


if __name__ == "__main__":
    main()
