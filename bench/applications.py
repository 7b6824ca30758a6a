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
  time        does so again, interleaved with plain runs, for --rounds
  report      prints the tables
"""

import argparse
import json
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

from application_programs import Program, Run, read_manifest, run, verdict

MODES = {"default": ("proven", "safe"), "opt-in": ("checked", "fast")}
METHODS = ("search", "exhaustive", "predict")
PLAIN = "plain"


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

    def options(self, program: Program, variant: str) -> list[object]:
        method, mode = variant.split(".")
        shapes, flags = MODES[mode]
        return ["--db", self.work / f"{method}.db", "--shapes", program.shapes or shapes, "--flags", flags]

    def prepare(self, step: str) -> None:
        self.work.mkdir(parents=True, exist_ok=True)
        origin = {"exhaustive": self.work / "search.db", "predict": self.arguments.trained}.get(step)
        if origin and origin.exists() and not (self.work / f"{step}.db").exists():
            shutil.copy(origin, self.work / f"{step}.db")
        if step in ("check", "time"):
            source = Path(__file__).with_name("kernel_time.c")
            subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-o", self.timer, source], check=True)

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
        return self.settle(program, "predict", "predict")

    def variants(self, program: Program) -> list[str]:
        names = [f"{method}.{mode}" for mode in self.modes for method in self.arguments.method or METHODS]
        return [name for name in names if self.path(program, f"{name}.json").exists()]

    def run_variant(self, program: Program, variant: str) -> dict[str, Any]:
        times = self.path(program, "launches")
        times.write_text("")
        prefix = [] if variant == PLAIN else [self.swarmtune, "apply", *self.options(program, variant), "--"]
        result: Run = run(program, prefix, {"OPENCL_LAYERS": str(self.timer), "KERNEL_TIME_FILE": str(times)})
        kernels: Counter[str] = Counter()
        for line in times.read_text().splitlines():
            name, nanoseconds = line.split(" ")
            kernels[name] += int(nanoseconds)
        times.unlink()
        plain_output = self.path(program, "output").read_bytes()
        outcome = verdict(program, result, plain_output, is_exact=not variant.endswith("opt-in"))
        return {"verdict": outcome, "seconds": result.seconds, "kernel_ns": kernels}

    def check(self, program: Program) -> str:
        return "; ".join(
            f"{variant} {self.run_variant(program, variant)['verdict']}" for variant in self.variants(program)
        )

    def time(self, program: Program) -> str:
        """Adds a session: runs that are compared only with each other."""
        variants = [PLAIN, *self.variants(program)]
        session: dict[str, list[dict[str, Any]]] = {variant: [] for variant in variants}
        for turn in range(self.arguments.rounds):
            for variant in variants[::-1] if turn % 2 else variants:
                session[variant].append(self.run_variant(program, variant))
        latest = {variant: {"runs": session[variant], PLAIN: session[PLAIN]} for variant in variants[1:]}
        self.save(program, "time", self.load(program, "time") | latest)
        return "; ".join(f"{name} {speedup(pair, kernel_seconds):.2f}x" for name, pair in latest.items())


def kernel_seconds(timed: dict[str, Any]) -> float:
    return float(1e-9 * sum(timed["kernel_ns"].values()))


def whole_seconds(timed: dict[str, Any]) -> float:
    return float(timed["seconds"])


def speedup(pair: dict[str, Any], measure: Callable[[dict[str, Any]], float]) -> float:
    """By the fastest run of each side, since other work on the machine only ever adds time."""
    return min(map(measure, pair[PLAIN])) / min(map(measure, pair["runs"]))


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |")


def tuned_kernels(answer: dict[str, Any]) -> int:
    return len({Path(entry["file"]).parent for entry in answer.get("runs", []) if entry.get("best")})


def report(bench: Bench, programs: list[Program]) -> None:
    variants = [f"{method}.{mode}" for mode in MODES for method in METHODS]
    searches = [f"search.{mode}" for mode in MODES]
    timings = {program.name: bench.load(program, "time") for program in programs}
    gains = {
        variant: {
            name: speedup(pairs[variant], kernel_seconds)
            for name, pairs in timings.items()
            if variant in pairs
        }
        for variant in variants
    }
    headings = ["Kernels", "Kernel ms", *variants, "Run ms", *searches]
    print_row(["Program", *headings])
    print("|---|" + "--:|" * len(headings))
    for program in programs:
        pairs = timings[program.name]
        if not pairs:
            continue
        plain = next(iter(pairs.values()))[PLAIN]
        row = [program.name, len(plain[0]["kernel_ns"]), f"{1e3 * min(map(kernel_seconds, plain)):.1f}"]
        row += [f"{gains[name][program.name]:.2f}" if name in pairs else "" for name in variants]
        row.append(f"{1e3 * min(map(whole_seconds, plain)):.0f}")
        row += [f"{speedup(pairs[name], whole_seconds):.2f}" if name in pairs else "" for name in searches]
        print_row(row)
    means = [
        f"{statistics.geometric_mean(gains[name].values()):.2f}" if gains[name] else "" for name in variants
    ]
    whole = [
        [speedup(pairs[name], whole_seconds) for pairs in timings.values() if name in pairs]
        for name in searches
    ]
    whole_means = [f"{statistics.geometric_mean(column):.2f}" if column else "" for column in whole]
    print_row(["geometric mean", "", "", *means, "", *whole_means])
    print()
    for mode in MODES:
        found, possible = gains[f"search.{mode}"], gains[f"exhaustive.{mode}"]
        if both := found.keys() & possible.keys():
            search, best = (
                statistics.geometric_mean(side[name] for name in both) for side in (found, possible)
            )
            print(
                f"{mode}, {len(both)} programs: search {search:.3f}x, exhaustive {best:.3f}x: "
                f"{(search - 1) / (best - 1):.0%} of the gain"
            )
    for variant in variants:
        if answers := [answer for program in programs if (answer := bench.load(program, variant))]:
            print(
                f"{variant}: {len(answers)} programs, {sum(map(tuned_kernels, answers))} kernels, "
                f"{sum(answer.get('measured', 0) for answer in answers)} new trials, "
                f"{sum(answer['seconds'] for answer in answers):.0f} s"
            )
    for program in programs:
        runs = {"capture": [bench.load(program, "capture")]}
        runs |= {name: pair["runs"] for name, pair in timings[program.name].items()}
        for name, results in runs.items():
            for outcome in {result.get("verdict", "not run") for result in results} - {
                "identical",
                "verified",
            }:
                print(f"{program.name}, {name}: {outcome}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("swarmtune", "manifest", "work"):
        parser.add_argument(name, type=Path)
    parser.add_argument("steps", nargs="+", choices=["capture", *METHODS, "check", "time", "report"])
    parser.add_argument(
        "--only", action="append", metavar="PATTERN", help="programs by name; may be repeated"
    )
    parser.add_argument("--mode", action="append", choices=MODES)
    parser.add_argument("--method", action="append", choices=METHODS, help="what to check and time")
    parser.add_argument("--trained", type=Path, help="the database that predict starts from")
    parser.add_argument("--min-share", default=2, help="the least percentage of kernel time that is tuned")
    parser.add_argument("--workers", help="passed to tune")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--jobs", type=int, default=1, help="programs at once, in all steps but time")
    return parser.parse_args()


def take_step(bench: Bench, step: str, programs: list[Program]) -> None:
    def take(program: Program) -> None:
        start = time.perf_counter()
        note = getattr(bench, step)(program)
        print(f"{step} {program.name} ({time.perf_counter() - start:.1f} s): {note}", flush=True)

    bench.prepare(step)
    with ThreadPoolExecutor(1 if step == "time" else bench.arguments.jobs) as pool:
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
