"""How tuning scales over MPI ranks: with a recorded space whose builds and runs are sleeps, or on PoCL."""

import argparse
import contextlib
import gzip
import itertools
import json
import math
import os
import sqlite3
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

GOOD_ENOUGH = 0.97
MPIRUN = ["mpirun", "--oversubscribe", "--bind-to", "none"]
SEARCH_STEPS = "FROM steps JOIN trials t ON t.id = trial_id WHERE stage = 'search'"


@dataclass(frozen=True)
class Row:
    time_ms: float
    build_ms: float
    run_ms: float


def config_text(config: dict[str, Any], names: list[str]) -> str:
    return ",".join(f"{name}={config[name]}" for name in names)


class Record:
    """A Kernel Tuner cache, and the space of the T1 file from which it was made."""

    def __init__(self, cache: Path, problem: Path) -> None:
        self.space = json.loads(problem.read_text())["ConfigurationSpace"]
        self.names = [parameter["Name"] for parameter in self.space["TuningParameters"]]
        with gzip.open(cache) as file:
            entries = json.load(file)["cache"].values()
        self.rows = {
            config_text(entry, self.names): Row(
                entry["time"] if isinstance(entry["time"], float) else math.nan,
                entry["compile_time"],
                entry["benchmark_time"],
            )
            for entry in entries
        }
        self.best_ms = min(row.time_ms for row in self.rows.values() if not math.isnan(row.time_ms))

    def write(self, folder: Path, speed: float) -> None:
        """The kernel is never built; it only has to read every parameter, so that each configuration is."""
        (folder / "k.cl").write_text(
            f"kernel void k(global int *out) {{ *out = {' + '.join(self.names)}; }}\n"
        )
        kernel = {
            "Language": "OpenCL",
            "KernelName": "k",
            "KernelFile": "k.cl",
            "ProblemSize": [4096, 4096],
            "LocalSize": {"X": "block_size_x", "Y": "block_size_y"},
            "GridDivX": ["block_size_x"],
            "GridDivY": ["block_size_y"],
            "Arguments": [{"Type": "int32", "MemoryType": "Vector", "AccessType": "WriteOnly", "Size": 1}],
        }
        (folder / "p.json").write_text(
            json.dumps({"ConfigurationSpace": self.space, "KernelSpecification": kernel})
        )
        lines = (
            f"{key} {r.time_ms} {r.build_ms / speed} {r.run_ms / speed}\n" for key, r in self.rows.items()
        )
        (folder / "record").write_text("".join(lines))


def query(folder: Path, sql: str, *values: object) -> list[Any]:
    with contextlib.closing(
        sqlite3.connect(f"file:{folder}/results.db?mode=ro", uri=True, timeout=60)
    ) as database:
        return database.execute(sql, values).fetchall()


def start(folder: Path, words: list[object]) -> subprocess.Popen[bytes]:
    environment = {"SWARMTUNE_REPLAY": "record", "SWARMTUNE_DB": "results.db", "XDG_CACHE_HOME": str(folder)}
    with (folder / "output").open("w") as output, (folder / "messages").open("w") as messages:
        return subprocess.Popen(
            [*MPIRUN, *map(str, words)],
            cwd=folder,
            env=os.environ | environment,
            stdout=output,
            stderr=messages,
        )


def run(folder: Path, words: list[object]) -> float:
    """The seconds that the whole command takes."""
    started = time.monotonic()
    if start(folder, words).wait() != 0:
        raise SystemExit((folder / "messages").read_text())
    return time.monotonic() - started


def replay_words(arguments: argparse.Namespace, ranks: int, *options: object) -> list[object]:
    return [
        "-n",
        ranks,
        arguments.build.resolve() / "bench/swarmtune-replay",
        "tune",
        "p.json",
        "--workers",
        1,
        *options,
    ]


def measure_pace(arguments: argparse.Namespace, record: Record, ranks: int) -> str:
    """A rank's efficiency is the share of its time that it sleeps for configurations that count."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        record.write(folder, arguments.speed)
        options = ["--budget", arguments.each * ranks, "--strategy", arguments.strategy]
        whole_s = arguments.speed * run(folder, replay_words(arguments, ranks, *options))
        steps = query(folder, f"SELECT config, elapsed_s {SEARCH_STEPS}")
    rows = [record.rows[config_text(json.loads(config), record.names)] for config, _ in steps]
    work_s = sum(row.build_ms + row.run_ms for row in rows) / 1e3 / ranks
    search_s = arguments.speed * max(elapsed for _, elapsed in steps)
    pace = len(steps) / search_s
    return f"| {ranks} | {len(steps)} | {pace:.2f} | {work_s / search_s:.1%} | {work_s / whole_s:.1%} |"


def reach_optimum(arguments: argparse.Namespace, record: Record, ranks: int, seed: int) -> tuple[float, int]:
    """The recorded seconds, and the measurements, until one is good enough. Few ranks replay faster."""
    speed = max(arguments.speed / ranks, 1)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        record.write(folder, speed)
        mpirun = start(folder, replay_words(arguments, ranks, "--budget", len(record.rows), "--seed", seed))
        found: list[Any] = []
        while not found:
            has_ended = mpirun.poll() is not None
            time.sleep(0.5)
            with contextlib.suppress(sqlite3.OperationalError):  # the database is not there yet
                sql = f"SELECT elapsed_s, position {SEARCH_STEPS} AND time_ms <= ? ORDER BY position"
                found = query(folder, sql, record.best_ms / GOOD_ENOUGH)
            if has_ended and not found:
                raise SystemExit((folder / "messages").read_text())
        mpirun.terminate()
        mpirun.wait()
    return found[0][0] * speed, found[0][1] + 1


def show_pace(arguments: argparse.Namespace) -> None:
    record = Record(arguments.cache, arguments.problem)
    print(
        "| ranks | measurements | a second | efficiency | with start and finals |\n|---:|---:|---:|---:|---:|"
    )
    with ThreadPoolExecutor(arguments.at_once) as pool:
        for line in pool.map(lambda ranks: measure_pace(arguments, record, ranks), arguments.ranks):
            print(line, flush=True)


def show_limit(arguments: argparse.Namespace) -> None:
    record = Record(arguments.cache, arguments.problem)
    print("| ranks | strategy | measurements a second |\n|---:|---|---:|")
    for ranks, strategy in itertools.product(arguments.ranks, ["swarm", "random"]):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            record.write(folder, math.inf)
            run(folder, replay_words(arguments, ranks, "--budget", 2000, "--strategy", strategy))
            [(pace,)] = query(folder, f"SELECT count(*) / (max(elapsed_s) - min(elapsed_s)) {SEARCH_STEPS}")
        print(f"| {ranks} | {strategy} | {pace:.0f} |", flush=True)


def show_optimum(arguments: argparse.Namespace) -> None:
    record = Record(arguments.cache, arguments.problem)
    print("| ranks | median s | least | most | median measurements |\n|---:|---:|---:|---:|---:|")
    for ranks in arguments.ranks:
        with ThreadPoolExecutor(arguments.at_once) as pool:
            futures = [
                pool.submit(reach_optimum, arguments, record, ranks, seed + 1)
                for seed in range(arguments.seeds)
            ]
        seconds, counts = zip(*(future.result() for future in futures))
        cells = statistics.median(seconds), min(seconds), max(seconds), statistics.median(counts)
        print(f"| {ranks} | " + " | ".join(f"{cell:.0f}" for cell in cells) + " |", flush=True)


def show_pocl(arguments: argparse.Namespace) -> None:
    """Each rank has cores of its own, and the budget grows with the ranks."""
    cores = sorted(os.sched_getaffinity(0))
    program = [arguments.build.resolve() / "swarmtune-mpi", "tune", arguments.problem.resolve()]
    print("| ranks | measurements | a second | search s | whole s |\n|---:|---:|---:|---:|---:|")
    for ranks in arguments.ranks:
        options = ["--strategy", arguments.strategy, "--budget", arguments.each * ranks, *arguments.option]
        words: list[object] = []
        for rank in range(ranks):
            own = ",".join(map(str, cores[rank * arguments.cores : (rank + 1) * arguments.cores]))
            words += [":", "-n", 1, "taskset", "-c", own, *program, *options]
        with tempfile.TemporaryDirectory() as name:
            whole_s = run(Path(name), words[1:])
            [(count, search_s)] = query(Path(name), f"SELECT count(*), max(elapsed_s) {SEARCH_STEPS}")
        print(f"| {ranks} | {count} | {count / search_s:.1f} | {search_s:.1f} | {whole_s:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="after 'make check' there")
    commands = parser.add_subparsers(required=True)
    pace = commands.add_parser("pace", help="measurements a second, replayed")
    limit = commands.add_parser("limit", help="measurements a second, replayed without any sleep")
    optimum = commands.add_parser(
        "optimum", help=f"the time to {GOOD_ENOUGH} of the optimum's speed, replayed"
    )
    pocl = commands.add_parser(
        "pocl", help="measurements a second of ranks that are pinned to their own cores"
    )
    for command in pace, limit, optimum:
        command.add_argument("cache", type=Path, help="a Kernel Tuner cache, compressed with gzip")
    for command in pace, optimum:
        command.add_argument("--at-once", type=int, default=1, help="runs; they mostly sleep")
    for command, show in (pace, show_pace), (limit, show_limit), (optimum, show_optimum), (pocl, show_pocl):
        command.add_argument("problem", type=Path, help="a T1 file")
        command.add_argument(
            "--ranks", type=int, nargs="+", default=[1, 4] if command is pocl else [1, 2, 4, 8, 16, 32]
        )
        command.set_defaults(show=show)
    for command in pace, pocl:
        command.add_argument("--each", type=int, default=64, help="the budget, for each rank")
        command.add_argument("--strategy", default="swarm")
    pace.add_argument("--speed", type=float, default=1, help="divides the sleeps")
    optimum.add_argument("--speed", type=float, default=32, help="divides the sleeps of one rank")
    optimum.add_argument("--seeds", type=int, default=9)
    pocl.add_argument("--cores", type=int, default=4, help="of a rank")
    pocl.add_argument("--option", action="append", default=[], help="for tune, as in --option=--size=512x512")
    arguments = parser.parse_args()
    arguments.show(arguments)


if __name__ == "__main__":
    main()
