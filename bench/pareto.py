#!/usr/bin/env python3
"""Compares the hypervolume that the search reaches with that of Kernel Tuner's NSGA-II.

The two objectives are a kernel's times on one device and on the next of the given ones. Each is scaled to its
fraction of the best speed, the reference point is 0, and the hypervolume is relative to the whole table's.
"""

import argparse
import itertools
import math
import random
import tempfile
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from kernel_tuner import util
from kernel_tuner.interface import Options
from kernel_tuner.searchspace import Searchspace
from kernel_tuner.strategies import pymoo_minimize
from replaying import Table, argument_parser, print_markdown, read_table, replay, write_table

OBJECTIVES = ["time_ms", "energy"]
# NSGA-II is restarted after so many requests in a row for rows that it has measured.
MAX_REPEATS = 400

Point = tuple[float, float]


class RecordedRunner:
    """Stands in for Kernel Tuner's runner, and counts distinct configurations as swarmtune does."""

    def __init__(self, space: Any, points: list[Point]) -> None:
        self.row_by_config = {config: row for row, config in enumerate(space.list)}
        self.points = points
        self.measured: dict[int, None] = {}
        self.repeats = 0

    def add_strategy_time(self, seconds: float) -> None:
        """Only measurements count here."""

    def run(self, configs: list[list[int]], options: Any) -> list[dict[str, Any]]:
        results: list[dict[str, Any]] = []
        for config in configs:
            row = self.row_by_config[tuple(config)]
            self.repeats = self.repeats + 1 if row in self.measured else 0
            if self.repeats > MAX_REPEATS:
                raise util.StopCriterionReached("converged")
            options.budget.add_evaluations(int(row not in self.measured))
            self.measured[row] = None
            failed = math.inf in self.points[row]
            results.append(
                {"__error__": util.RuntimeFailedConfig()}
                if failed
                else dict(zip(OBJECTIVES, self.points[row]))
            )
        return results


def peer_space(table: Table, configs: list[tuple[str, ...]]) -> Any:
    rows = [dict(zip(table.parameters, map(int, config))) for config in configs]
    values = {name: sorted({row[name] for row in rows}) for name in table.parameters}
    return Searchspace(None, None, None, from_cache={"tune_params": values, "cache": dict(enumerate(rows))})


def run_peer(space: Any, points: list[Point], budget: int, seed: int) -> list[int]:
    random.seed(seed)
    np.random.seed(seed)
    runner = RecordedRunner(space, points)
    options = Options(
        strategy="nsga2",
        strategy_options=Options(max_fevals=budget),
        budget=util.TuningBudget(max_fevals=budget),
        tune_params=space.tune_params,
        objective=OBJECTIVES,
        objective_higher_is_better=[False, False],
        simulation_mode=False,
        verbose=False,
    )
    while not options.budget.is_done():
        runner.repeats = 0
        options["seed"] = random.getrandbits(32)
        pymoo_minimize.tune(space, runner, options)
    return list(runner.measured)


def hypervolume(points: list[Point]) -> float:
    """Of the speeds, above 0."""
    volume = height = 0.0
    for first, second in sorted(points):
        if 1 / second > height:
            volume += (1 / second - height) / first
            height = 1 / second
    return volume


def compare(arguments: argparse.Namespace, first: Table, second: Table) -> list[float]:
    second_times = dict(zip(second.configs, second.times))
    joined = {
        config: (time, second_times[config])
        for config, time in zip(first.configs, first.times)
        if config in second_times
    }
    points = [(math.inf, math.inf) if math.inf in point else point for point in joined.values()]
    largest = max(arguments.budgets)
    with tempfile.TemporaryDirectory() as folder:
        path = write_table(Path(folder) / "joined.csv", first, OBJECTIVES, joined.items())
        own = replay(arguments, path, "--objective=time,energy", f"--budget={largest // 2}")
    space = peer_space(first, list(joined))
    peer = [run_peer(space, points, min(largest, len(points)), seed) for seed in range(arguments.seeds)]
    whole = hypervolume(points)
    return [
        fmean(hypervolume([points[row] for row in rows[:count]]) / whole for rows in runs)
        for budget in arguments.budgets
        for runs, count in ((own, budget // 2), (peer, budget))
    ]


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--budgets", type=int, nargs="+", default=[100, 200, 400], help="of NSGA-II")
    arguments = parser.parse_args()
    rows = {
        f"{first.name} + {second.name.removeprefix(second.kernel + '-')}": compare(arguments, first, second)
        for first, second in itertools.pairwise(map(read_table, arguments.tables))
        if first.kernel == second.kernel
    }
    print_markdown([name for n in arguments.budgets for name in (f"swarm, {n // 2}", f"NSGA-II, {n}")], rows)


if __name__ == "__main__":
    main()
