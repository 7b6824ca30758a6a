#!/usr/bin/env python3
"""Prints the seconds to 0.95 and 0.99 of the optimum's speed, searching by the trial and by the second.

The tables need a column build_time, in ms, before time_ms. --parallel is the number of builders. Each figure is the
geometric mean over the seeds; a run that never gets there counts as the time limit.
"""

import math
from statistics import fmean, geometric_mean

from replaying import argument_parser, print_markdown, read_table, replay_runs

GOALS = ("seconds_to_95", "seconds_to_99")
LAUNCHES = 4


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--trials", type=int, default=200, help="the time limit, in average trials")
    arguments = parser.parse_args()
    rows: dict[str, list[float]] = {}
    for table in map(read_table, arguments.tables):
        column = table.parameters.index("build_time")
        limit_s = (1e-3 * arguments.trials) * fmean(
            float(config[column]) / arguments.parallel + LAUNCHES * time
            for config, time in zip(table.configs, table.times)
            if time < math.inf
        )
        builders = f"--builders={arguments.parallel}"
        weighed = replay_runs(arguments, table.path, builders, f"--time={limit_s}")
        budget = max(len(run["rows"]) for run in weighed)
        plain = replay_runs(arguments, table.path, builders, f"--budget={budget}")
        rows[table.name] = [
            geometric_mean(min(run[goal] or limit_s, limit_s) for run in runs)
            for goal in GOALS
            for runs in (plain, weighed)
        ]
    print_markdown(
        [f"{goal} by the {unit}" for goal in ("0.95", "0.99") for unit in ("trial", "second")], rows
    )


if __name__ == "__main__":
    main()
