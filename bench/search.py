#!/usr/bin/env python3
"""Prints the mean fraction of the optimum's speed that the search has found after so many measurements."""

import argparse
import csv
import math
import random
import tempfile
from pathlib import Path
from statistics import fmean

from replaying import Table, argument_parser, print_markdown, read_table, replay, write_table

PEER_BUDGETS = (100, 200, 400)
SMALL_PRIOR = 100

# By space, strategy and measurements.
Curves = dict[tuple[str, str, int], float]


def read_curves(path: Path) -> Curves:
    with path.open(newline="") as file:
        return {
            (row["space"], row["strategy"], int(row["evals"])): float(row["mean_fraction"])
            for row in csv.DictReader(file)
        }


def fraction(table: Table, runs: list[list[int]], budget: int | None = None) -> float:
    optimum = min(table.times)
    return fmean(optimum / min(table.times[row] for row in rows[:budget]) for rows in runs)


def write_prior(arguments: argparse.Namespace, table: Table, folder: Path) -> Path:
    """The part of another device's table that the search is given."""
    rows = list(range(len(table.times)))
    times = list(table.times)
    if arguments.priors == "sampled":
        rows = random.Random(table.name).sample(rows, min(len(rows), SMALL_PRIOR))
    elif arguments.priors == "searched":
        rows = replay(arguments, table.path, f"--budget={SMALL_PRIOR}", "--seeds=1")[0]
    elif arguments.priors == "inverted":
        times = [time if time == math.inf else 1 / time for time in times]
    elif arguments.priors == "shuffled":
        random.Random(table.name).shuffle(times)
    chosen = ((table.configs[row], [times[row]]) for row in rows)
    return write_table(folder / table.name, table, ["time_ms"], chosen)


def measure(arguments: argparse.Namespace, table: Table, tables: list[Table]) -> list[list[int]]:
    with tempfile.TemporaryDirectory() as folder:
        options = [
            f"--prior={write_prior(arguments, other, Path(folder))}"
            for other in tables
            if arguments.priors and other.kernel == table.kernel and other is not table
        ]
        if not arguments.settle:
            options.append(f"--budget={max(arguments.budgets)}")
        return replay(arguments, table.path, f"--strategy={arguments.strategy}", *options)


def best_of_peer(curves: Curves, space: str, budget: int) -> float:
    return max(value for (name, _, count), value in curves.items() if name == space and count == budget)


def print_losses_to_pso(curves: Curves, table: Table, runs: list[list[int]]) -> None:
    for (space, strategy, budget), peer in curves.items():
        if space == table.name and strategy == "pso" and budget <= len(runs[0]):
            own = fraction(table, runs, budget)
            if round(own, 5) < peer:
                print(f"{space} after {budget}: {own:.4f}, below Kernel Tuner's PSO at {peer:.4f}")


def plot(path: Path, searches: list[tuple[Table, list[list[int]]]], curves: Curves) -> None:
    """Means over the tables."""
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(7, 3.4), layout="constrained")
    counts = sorted({count for _, _, count in curves})
    own = range(counts[0], len(searches[0][1][0]) + 1)
    axes.plot(
        own, [fmean(fraction(*search, count) for search in searches) for count in own], label="swarmtune"
    )
    names, strategies = [table.name for table, _ in searches], {strategy for _, strategy, _ in curves}
    each = [fmean(best_of_peer(curves, name, count) for name in names) for count in counts]
    one = [max(fmean(curves[name, way, count] for name in names) for way in strategies) for count in counts]
    axes.plot(counts, each, "o--", label="Kernel Tuner, with the best strategy for each space")
    axes.plot(counts, one, "o-", label="Kernel Tuner's best strategy")
    axes.set(xscale="log", xlabel="Measurements", ylabel="Fraction of the optimum's speed", ylim=(None, 1))
    axes.set_xticks(counts, map(str, counts))
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--strategy", default="swarm")
    parser.add_argument("--budgets", type=int, nargs="+", default=[20, 40, 80])
    parser.add_argument("--settle", action="store_true", help="run without a budget, until the search stops")
    parser.add_argument(
        "--priors",
        choices=["full", "sampled", "searched", "inverted", "shuffled"],
        help=f"start from the kernel's other tables: whole, {SMALL_PRIOR} random rows of each, "
        f"a search of {SMALL_PRIOR} measurements on each, or made misleading",
    )
    parser.add_argument(
        "--curves",
        type=Path,
        help="Kernel Tuner's results: CSV with space, strategy, evals and mean_fraction",
    )
    parser.add_argument("--plot", type=Path, help="a picture of both, with --curves; needs Matplotlib")
    arguments = parser.parse_args()
    tables = [read_table(path) for path in arguments.tables]
    curves = read_curves(arguments.curves) if arguments.curves else {}

    headings = (
        ["measurements", "fraction"] if arguments.settle else [str(budget) for budget in arguments.budgets]
    )
    headings += [f"peer's best, {budget}" for budget in PEER_BUDGETS if curves]
    rows: dict[str, list[float]] = {}
    searches = [(table, measure(arguments, table, tables)) for table in tables]
    for table, runs in searches:
        if arguments.settle:
            rows[table.name] = [fmean(map(len, runs)), fraction(table, runs)]
        else:
            rows[table.name] = [fraction(table, runs, budget) for budget in arguments.budgets]
            print_losses_to_pso(curves, table, runs)
        rows[table.name] += [best_of_peer(curves, table.name, budget) for budget in PEER_BUDGETS if curves]
    print_markdown(headings, rows)
    if arguments.plot:
        plot(arguments.plot, searches, curves)


if __name__ == "__main__":
    main()
