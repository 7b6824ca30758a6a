#!/usr/bin/env python3
"""Compares compiler flags from swarmtune with -O3, -O3 -march=native and OpenTuner's.

The manifest is a JSON list of programs, such as

    [{"name": "bzip2", "folder": "bzip2", "build": "make -B -j2 bzip2 CFLAGS=\\"$FLAGS\\"",
      "runs": ["./bzip2 -c first", "./bzip2 -c second"], "ignore": "Time = .*"}]

`folder` starts at the manifest, and is copied. `build` must rebuild all with $FLAGS. Only the first of `runs`
is tuned on. Standard output, less what `ignore` matches, must be that of -O3.

Each step leaves a build of each program in the work folder, and skips what is already there:

    capture     builds -O3 and -O3 -march=native, and captures; the other steps need it
    tune        searches with swarmtune for --time seconds
    opentuner   searches with OpenTuner, which gets swarmtune's GCC flags, -march=native and that check
    predict     predicts each program's flags from the other programs' searches of --time seconds
    compare     runs all builds in turns, and prints their speed-ups over -O3 by median processor time
"""

import argparse
import json
import math
import os
import re
import resource
import shlex
import shutil
import sqlite3
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

NATIVE = "-O3 -march=native -ffp-contract=off"
LONGEST_RUN_S = 60
Facts = dict[str, Any]


def call(words: list[str], folder: Path, flags: str = "-O3", timeout: float | None = None) -> bytes:
    return subprocess.run(
        words,
        cwd=folder,
        env={**os.environ, "FLAGS": flags},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        timeout=timeout,
        check=True,
    ).stdout


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@dataclass
class Program:
    name: str
    folder: str
    build: str
    runs: list[str]
    home: Path
    ignore: str = ""

    def compile(self, flags: str) -> Facts:
        call(["sh", "-c", self.build], self.home / "tree", flags)
        return {"flags": flags}

    def run(self, variant: str, command: str, timeout: float | None = None) -> tuple[float, bytes]:
        before = processor_seconds()
        output = call(shlex.split(command), self.home / variant, timeout=timeout)
        seconds = processor_seconds() - before
        return seconds, re.sub(self.ignore.encode(), b"", output) if self.ignore else output

    def keep(self, variant: str, make: Callable[[], Facts]) -> None:
        """Keeps the build that `make` leaves in the tree, with what that says and costs."""
        facts_path = self.home / f"{variant}.json"
        if facts_path.exists():
            return
        wall, processor = time.monotonic(), processor_seconds()
        facts = make()
        facts |= {"wall_s": time.monotonic() - wall, "processor_s": processor_seconds() - processor}
        shutil.copytree(self.home / "tree", self.home / variant, symlinks=True, dirs_exist_ok=True)
        facts_path.write_text(json.dumps(facts, indent=1))

    def swarmtune(self, *words: str) -> Facts:
        result: Facts = json.loads(call(["swarmtune", *words, "--json"], self.home / "tree"))
        return result

    def apply(self, database: Path) -> None:
        call(["swarmtune", "apply", "--db", str(database), "--", "sh", "-c", self.build], self.home / "tree")


def capture(program: Program, source: Path) -> None:
    if not (program.home / "tree").exists():
        shutil.copytree(source, program.home / "tree", symlinks=True)
    program.keep("native", lambda: program.compile(NATIVE))
    program.keep("O3", lambda: program.compile("-O3"))
    if not (program.home / "work/flags.json").exists():
        start = time.monotonic()
        words = ["swarmtune", "capture", "--build", program.build, "--output", "../work", "--"]
        call([*words, *shlex.split(program.runs[0])], program.home / "tree")
        print(f"{program.name}: captured in {time.monotonic() - start:.1f} s", flush=True)


def tune(program: Program, database: Path, seconds: int) -> Facts:
    start = time.monotonic()
    result = program.swarmtune("tune", "../work", "--db", str(database), "--time", str(seconds))
    result["search_s"] = time.monotonic() - start
    program.apply(database)
    return result


def predict(program: Program, database: Path) -> Facts:
    """From a copy of the database without the program's own search."""
    others = program.home / "others.db"
    sqlite3.connect(database).backup(sqlite3.connect(others))
    for path in program.home.glob(f"{database.stem}.json"):
        program.swarmtune("remove", str(json.loads(path.read_text())["run"]), "--db", str(others))
    result = program.swarmtune("predict", "../work", "--db", str(others))
    program.apply(others)
    return result


def with_opentuner(program: Program, seconds: int) -> Facts:
    import opentuner

    space = json.loads((program.home / "work/flags.json").read_text())["ConfigurationSpace"]
    passes = re.compile(r"file1_gcc_(?!function\d)")
    choices = {p["Name"]: p["Values"] for p in space["TuningParameters"] if passes.match(p["Name"])}
    plain_seconds, expected = program.run("O3", program.runs[0])
    facts: Facts = {"configurations": 0}

    def build(config: dict[str, str]) -> Facts:
        return program.compile(" ".join([NATIVE, *filter(None, config.values())]))

    class Flags(opentuner.MeasurementInterface):  # type: ignore[misc]
        def manipulator(self) -> Any:
            return opentuner.ConfigurationManipulator(
                [opentuner.EnumParameter(name, values) for name, values in choices.items()]
            )

        def seed_configurations(self) -> list[dict[str, str]]:
            return [dict.fromkeys(choices, "")]

        def run(self, desired: Any, _input: Any, _limit: Any) -> Any:
            facts["configurations"] += 1
            try:
                build(desired.configuration.data)
                taken, output = program.run("tree", program.runs[0], 5 + 20 * plain_seconds)
                return opentuner.Result(time=taken if output == expected else math.inf)
            except subprocess.SubprocessError:
                return opentuner.Result(time=math.inf)

        def save_final_config(self, best: Any) -> None:
            facts.update(build(best.data))

    os.chdir(program.home)  # for OpenTuner's log
    options = ["--stop-after", str(seconds), "--parallelism", "1", "--no-dups", "--database", "sqlite://"]
    Flags.main(opentuner.default_argparser().parse_args(options))
    return facts


def compare(program: Program, command: str, rounds: int) -> dict[str, float]:
    """A build with another output gets NaN."""
    expected = program.run("O3", command, LONGEST_RUN_S)[1]
    times: dict[str, list[float]] = {path.stem: [] for path in sorted(program.home.glob("*.json"))}
    wrong = set()
    for _ in range(rounds):
        for variant, taken in times.items():
            seconds, output = program.run(variant, command, LONGEST_RUN_S)
            taken.append(seconds)
            if output != expected:
                wrong.add(variant)
    plain = statistics.median(times.pop("O3"))
    return {name: math.nan if name in wrong else plain / statistics.median(times[name]) for name in times}


def print_comparison(programs: list[Program], rounds: int) -> None:
    """Means are geometric, over the programs that have such a build."""
    names = sorted({path.stem for program in programs for path in program.home.glob("*.json")} - {"O3"})

    def show(title: str, row: dict[str, float]) -> None:
        cells = (f"{row[name]:15.3f}" if name in row else f"{'-':>15}" for name in names)
        print(f"{title:22}" + "".join(cells), flush=True)

    print(f"{'':22}" + "".join(f"{name:>15}" for name in names))
    for index in range(max(len(program.runs) for program in programs)):
        rows = []
        for program in (program for program in programs if index < len(program.runs)):
            rows.append(compare(program, program.runs[index], rounds))
            show(f"{program.name}, input {index + 1}", rows[-1])
        columns = {name: [row[name] for row in rows if name in row] for name in names}
        means = {name: statistics.geometric_mean(column) for name, column in columns.items() if column}
        show(f"mean, input {index + 1}", means)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("step", choices=["capture", "tune", "opentuner", "predict", "compare"])
    parser.add_argument("--only", nargs="+", metavar="NAME", help="take only these programs")
    parser.add_argument("--time", type=int, default=180, help="the seconds of a search")
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    manifest, work, seconds = options.manifest.resolve(), options.work.resolve(), options.time
    programs = [Program(**entry, home=work / entry["name"]) for entry in json.loads(manifest.read_text())]
    programs = [program for program in programs if not options.only or program.name in options.only]
    database = work / f"swarmtune-{seconds}.db"
    steps: dict[str, tuple[str, Callable[[Program], Facts]]] = {
        "tune": (f"swarmtune-{seconds}", lambda program: tune(program, database, seconds)),
        "opentuner": (f"opentuner-{seconds}", lambda program: with_opentuner(program, seconds)),
        "predict": ("predicted", lambda program: predict(program, database)),
    }
    if options.step == "compare":
        print_comparison(programs, options.rounds)
        return
    for program in programs:
        if options.step == "capture":
            capture(program, manifest.parent / program.folder)
        else:
            variant, step = steps[options.step]
            program.keep(variant, partial(step, program))


if __name__ == "__main__":
    main()
