#!/usr/bin/env python3
"""Compares compiler flags from swarmtune with -O3, -O3 -march=native and OpenTuner's.

The manifest is a JSON list of programs, such as

    [{"name": "bzip2", "folder": "bzip2", "build": "make -B bzip2 CFLAGS=\\"$FLAGS\\"",
      "runs": ["./bzip2 -c first", "./bzip2 -c second"], "ignore": "Time = .*"}]

`folder` starts at the manifest, and is copied. `build` must rebuild all with $FLAGS. Only the first of `runs`
is tuned on. Standard output, less what `ignore` matches, must be that of -O3. OpenTuner gets swarmtune's
GCC flags, -march=native and that check. Speed-ups are over -O3, by medians of interleaved processor times.
"""

import argparse
import json
import os
import re
import resource
import shlex
import shutil
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

NATIVE = "-O3 -march=native -ffp-contract=off"


@dataclass
class Program:
    name: str
    folder: str
    build: str
    runs: list[str]
    ignore: str = ""


def call(words: list[str], folder: Path, flags: str = "", timeout: float | None = None) -> bytes:
    return subprocess.run(
        words,
        cwd=folder,
        env={**os.environ, "FLAGS": flags},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        timeout=timeout,
        check=True,
    ).stdout


def run(program: Program, folder: Path, command: str, timeout: float | None = None) -> tuple[float, bytes]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output = call(shlex.split(command), folder, timeout=timeout)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds, re.sub(program.ignore.encode(), b"", output) if program.ignore else output


def with_swarmtune(program: Program, folder: Path, seconds: float) -> None:
    database = ["--db", str(folder.parent / "results.db")]
    work = str(folder.parent / "work")
    command = shlex.split(program.runs[0])
    call(["swarmtune", "capture", "--build", program.build, "--output", work, "--", *command], folder, "-O3")
    print(call(["swarmtune", "tune", work, *database, "--time", str(seconds)], folder).decode())
    call(["swarmtune", "apply", *database, "--", "sh", "-c", program.build], folder, "-O3")


def with_opentuner(program: Program, folder: Path, seconds: float) -> None:
    import opentuner

    space = json.loads((folder.parent / "work/flags.json").read_text())["ConfigurationSpace"]
    choices = {p["Name"]: p["Values"] for p in space["TuningParameters"] if p["Name"].startswith("gcc_")}
    plain_seconds, expected = run(program, folder.parent / "-O3", program.runs[0])

    def build(config: dict[str, str]) -> None:
        call(["sh", "-c", program.build], folder, " ".join([NATIVE, *config.values()]))

    class Flags(opentuner.MeasurementInterface):  # type: ignore[misc]
        def manipulator(self) -> Any:
            return opentuner.ConfigurationManipulator(
                [opentuner.EnumParameter(name, values) for name, values in choices.items()]
            )

        def seed_configurations(self) -> list[dict[str, str]]:
            return [dict.fromkeys(choices, "")]

        def run(self, desired: Any, _input: Any, _limit: Any) -> Any:
            try:
                build(desired.configuration.data)
                taken, output = run(program, folder, program.runs[0], 5 + 20 * plain_seconds)
                return opentuner.Result(time=taken if output == expected else float("inf"))
            except subprocess.SubprocessError:
                return opentuner.Result(time=float("inf"))

        def save_final_config(self, best: Any) -> None:
            build(best.data)

    options = ["--stop-after", str(seconds), "--parallelism", "1", "--no-dups", "--database", "sqlite://"]
    Flags.main(opentuner.default_argparser().parse_args(options))


def compare(program: Program, folders: dict[str, Path], command: str, rounds: int) -> dict[str, float]:
    """A variant with another output gets NaN."""
    expected = run(program, folders["-O3"], command)[1]
    times: dict[str, list[float]] = {name: [] for name in folders}
    wrong = set()
    for _ in range(rounds):
        for name, folder in folders.items():
            seconds, output = run(program, folder, command)
            times[name].append(seconds)
            if output != expected:
                wrong.add(name)
    plain = statistics.median(times["-O3"])
    return {name: float("nan") if name in wrong else plain / statistics.median(times[name]) for name in times}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--time", type=float, default=180, help="swarmtune's seconds, without its capture")
    parser.add_argument("--opentuner", type=float, metavar="SECONDS", help="also run OpenTuner, for so long")
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    manifest = options.manifest.resolve()
    names = ["-O3", "native", "swarmtune", *(["OpenTuner"] if options.opentuner else [])]
    rows: dict[str, dict[str, float]] = {}
    programs = [Program(**entry) for entry in json.loads(manifest.read_text())]
    for program in programs:
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)  # for OpenTuner's log
            folders = {name: Path(scratch) / name for name in names}
            for folder in folders.values():
                shutil.copytree(manifest.parent / program.folder, folder)
            call(["sh", "-c", program.build], folders["-O3"], "-O3")
            call(["sh", "-c", program.build], folders["native"], NATIVE)
            with_swarmtune(program, folders["swarmtune"], options.time)
            if options.opentuner:
                with_opentuner(program, folders["OpenTuner"], options.opentuner)
            for number, command in enumerate(program.runs, 1):
                rows[f"{program.name}, input {number}"] = compare(program, folders, command, options.rounds)
            os.chdir(manifest.parent)
    tuned = [rows[f"{program.name}, input 1"] for program in programs]
    rows["mean of inputs 1"] = {n: statistics.geometric_mean(row[n] for row in tuned) for n in names}
    print(f"{'':30}" + "".join(f"{name:>11}" for name in names[1:]))
    for title, row in rows.items():
        print(f"{title:30}" + "".join(f"{row[name]:11.3f}" for name in names[1:]))


if __name__ == "__main__":
    main()
