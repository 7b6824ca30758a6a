"""Recorded tables, and `swarmtune replay` on them, for the search benchmarks."""

import argparse
import csv
import gzip
import json
import math
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Table:
    """A file named KERNEL-DEVICE.csv.gz whose last column is time_ms."""

    path: Path
    parameters: list[str]
    configs: list[tuple[str, ...]]
    times: list[float]

    @property
    def name(self) -> str:
        return self.path.name.removesuffix(".csv.gz")

    @property
    def kernel(self) -> str:
        return self.name.split("-")[0]


def read_table(path: Path) -> Table:
    with gzip.open(path, "rt", newline="") as file:
        header, *rows = csv.reader(file)
    times = [math.inf if row[-1] == "failed" else float(row[-1]) for row in rows]
    return Table(path, header[:-1], [tuple(row[:-1]) for row in rows], times)


def write_table(
    path: Path, table: Table, metrics: Sequence[str], rows: Iterable[tuple[Sequence[str], Sequence[float]]]
) -> Path:
    """Writes configurations of `table` with other metrics. One that is infinite makes its row a failure."""
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*table.parameters, *metrics])
        for config, values in rows:
            writer.writerow([*config, *(["failed"] * len(values) if math.inf in values else values)])
    return path


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("tables", type=Path, nargs="+", help="files named KERNEL-DEVICE.csv.gz")
    parser.add_argument("--swarmtune", default="swarmtune", help="the program")
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--parallel", type=int, default=1, help="proposals that await outcomes at once")
    return parser


def replay_runs(arguments: argparse.Namespace, path: Path, *options: object) -> list[dict[str, Any]]:
    command = [arguments.swarmtune, "replay", path, "--json", "--seeds", arguments.seeds, *options]
    output = subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE).stdout
    return list(json.loads(output)["runs"])


def replay(arguments: argparse.Namespace, path: Path, *options: object) -> list[list[int]]:
    """The rows that each run measured, in order."""
    return [run["rows"] for run in replay_runs(arguments, path, "--parallel", arguments.parallel, *options)]


def print_markdown(headings: Sequence[str], rows: dict[str, list[float]]) -> None:
    """Prints the rows, then their mean."""
    means = [sum(column) / len(rows) for column in zip(*rows.values())]
    print("| space | " + " | ".join(headings) + " |\n|---|" + "---:|" * len(headings))
    for name, row in [*rows.items(), ("mean", means)]:
        print(f"| {name} | " + " | ".join(f"{cell:.{0 if cell > 10 else 4}f}" for cell in row) + " |")
