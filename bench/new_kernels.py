#!/usr/bin/env python3
"""Prediction for kernels never tuned, leaving one program out of databases of tuned captures.

Needs no device: every choice is looked up among the launch's stored trials. Build the first
argument with `make bench/new-kernels`.
"""

import argparse
import csv
import json
import sqlite3
import statistics
import subprocess
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

Row = dict[str, str]
Time = Callable[[Row], float]

WAYS = {
    "prediction": "Prediction",
    "knn_5": "kNN",
    "softmax": "Softmax",
    "forest": "Forest",
    "fixed": "Best fixed",
    "own": "Own",
}
LEAST_GAIN = 1.03  # below which `apply` keeps the application's own choice


def read_verdicts(options: argparse.Namespace) -> list[Row]:
    with sqlite3.connect(f"file:{options.databases[0]}?mode=ro", uri=True) as database:
        (device,) = database.execute("SELECT name FROM devices").fetchone()
    command = [options.program, device, options.shapes, options.flags, *options.databases]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    print(f"{device}, --shapes {options.shapes} --flags {options.flags}")
    return list(csv.DictReader(output.splitlines()))


def read_shares(captures: Path) -> dict[str, dict[str, float]]:
    """By program and problem file: its share of the program's kernel time."""
    return {
        index.parent.name: {
            problem["file"]: problem["share"]
            for kernel in json.loads(index.read_text())["kernels"]
            for problem in kernel.get("problems", [])
        }
        for index in sorted(captures.glob("*/capture.json"))
    }


def time_by(way: str) -> Time:
    return lambda row: float(row[way])


def checked_time(row: Row) -> float:
    own, predicted = float(row["own"]), float(row["prediction"])
    return predicted if own / predicted >= LEAST_GAIN else own


def mean_share(rows: list[Row], time: Time) -> float:
    return statistics.mean(float(row["best"]) / time(row) for row in rows)


def speedups(rows: list[Row], shares: dict[str, dict[str, float]], time: Time) -> dict[str, float]:
    """Of each program's kernel time. Launches without a choice or a table stay as they are."""
    saved: dict[str, float] = defaultdict(float)
    for row in rows:
        share = shares[row["program"]][row["file"]]
        saved[row["program"]] += share * (1 - time(row) / float(row["own"]))
    return {program: 1 / (1 - saved[program]) for program in shares}


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |")


def print_shares(variants: dict[tuple[str, str], list[Row]]) -> None:
    print("\nThe share of the best speed, as a mean over launches:")
    print_row("Features", "Taught by", *WAYS.values())
    for names, rows in variants.items():
        print_row(*names, *(f"{mean_share(rows, time_by(way)):.3f}" for way in WAYS))


def print_speedups(rows: list[Row], shares: dict[str, dict[str, float]]) -> None:
    times = {title: time_by(way) for way, title in WAYS.items()}
    times |= {"Prediction, checked": checked_time, "Best found": time_by("best")}
    best = speedups(rows, shares, time_by("best"))
    choosing = {row["program"] for row in rows}
    print(f"\nShares where there is a choice; speed-ups of all {len(shares)} programs' kernels:")
    print_row("", "Share by launch", "Share by program", "Speed-up", "Lowest", "Highest")
    for title, time in times.items():
        ratios = speedups(rows, shares, time)
        by_program = statistics.mean(ratios[program] / best[program] for program in choosing)
        figures = mean_share(rows, time), by_program, statistics.geometric_mean(ratios.values())
        extremes = min(ratios.values()), max(ratios.values())
        print_row(title, *(f"{figure:.3f}" for figure in (*figures, *extremes)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="build/bench/new-kernels")
    parser.add_argument("captures", type=Path, help="a folder with each program's capture")
    parser.add_argument("databases", nargs="+", help="of one device: tuned captures, training")
    parser.add_argument("--shapes", choices=["proven", "checked"], default="proven")
    parser.add_argument("--flags", choices=["safe", "fast"], default="safe")
    options = parser.parse_args()
    variants: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in read_verdicts(options):
        variants[row["features"], row["taught_by"]].append(row)
    rows = variants["both", "all"]
    kernels = {(row["program"], row["kernel"]) for row in rows}
    programs = {program for program, _ in kernels}
    confidence = statistics.mean(float(row["confidence"]) for row in rows)
    print(f"{len(rows)} launches of {len(kernels)} kernels in {len(programs)} programs have a choice.")
    print(f"Their mean confidence is {confidence:.3f}.")
    print_shares(variants)
    print_speedups(rows, read_shares(options.captures))


if __name__ == "__main__":
    main()
