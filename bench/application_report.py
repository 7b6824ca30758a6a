"""The tables of bench/applications.py, from the results that its steps saved."""

import json
import math
import statistics
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

MODES = {"default": ("proven", "safe"), "opt-in": ("checked", "fast")}
METHODS = ("search", "exhaustive", "predict")
VARIANTS = [f"{method}.{mode}" for mode in MODES for method in METHODS]
# The program by itself, twice in each round. They differ by noise alone.
PLAIN = ("plain", "plain again")
UNCHANGED, REACHED = "unchanged", "reached"
DRAWS, CERTAINTY, LEAST_ROUNDS = 4000, 99, 3


@dataclass(frozen=True)
class Results:
    """One program's."""

    folder: Path

    def load(self, name: str) -> Any:
        path = self.folder / f"{name}.json"
        return json.loads(path.read_text()) if path.exists() else {}

    def save(self, name: str, value: object) -> None:
        draft = self.folder / f"{name}.part"
        draft.write_text(json.dumps(value))
        draft.replace(self.folder / f"{name}.json")

    def key(self, step: str, variant: str) -> str:
        """Names a variant's runs in a round. Those that change the same launches alike share kernel times."""
        return str(self.load("check").get(variant, {}).get("changes")) if step == "time" else variant


@dataclass(frozen=True)
class Comparison:
    speedup: float
    noise: float  # the factor that plain runs stay within, compared in the same way; NaN with few rounds
    rounds: int


def typical(times: ArrayLike) -> NDArray[np.float64]:
    """The lower quartile, as other work on a machine only adds time."""
    return np.asarray(np.percentile(np.asarray(times), 25, axis=-1))


def plain_ms(rounds: list[dict[str, Any]]) -> list[float]:
    return [runs[name]["ms"] for runs in rounds for name in PLAIN]


def compare(results: Results, step: str, variant: str) -> Comparison | None:
    """With the plain runs of the same rounds. The speed-up is not a number if a run failed."""
    key = results.key(step, variant)
    rounds = [runs for runs in results.load(step) if key in runs]
    if not rounds:
        return None
    plain, times = plain_ms(rounds), [runs[key]["ms"] for runs in rounds]
    drawn = np.random.default_rng(0).choice(plain, (DRAWS, len(plain) + len(times)))
    chance = np.log(typical(drawn[:, : len(plain)]) / typical(drawn[:, len(plain) :]))
    failed = any(runs[name]["verdict"].startswith("FAILED") for runs in rounds for name in (key, *PLAIN))
    speedup = math.nan if failed else float(typical(plain) / typical(times))
    noise = math.exp(np.percentile(np.abs(chance), CERTAINTY)) if len(rounds) >= LEAST_ROUNDS else math.nan
    return Comparison(speedup, noise, len(rounds))


def comparisons(programs: list[Results], step: str, variant: str) -> dict[Results, Comparison]:
    return {results: found for results in programs if (found := compare(results, step, variant))}


def mean_speedup(column: Iterable[Comparison]) -> float:
    return statistics.geometric_mean(found.speedup for found in column)


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |")


def cell(results: Results, step: str, variant: str, found: Comparison | None) -> str:
    """In brackets if nothing was changed, and with a mark if it is slower beyond noise."""
    if not found:
        return ""
    text = f"{found.speedup:.2f}" + ("!" if found.speedup * found.noise < 1 else "")
    return f"({text})" if results.key(step, variant) == UNCHANGED else text


def print_table(programs: list[Results], step: str) -> None:
    columns = {variant: column for variant in VARIANTS if (column := comparisons(programs, step, variant))}
    if not columns:
        return
    print_row([f"Program ({step})", "Rounds", "Plain, ms", "Noise, %", *columns])
    print("|---|" + "--:|" * (3 + len(columns)))
    for results in programs:
        if found := [column[results] for column in columns.values() if results in column]:
            noise = f"{100 * (found[0].noise - 1):.0f}"
            cells = [cell(results, step, name, column.get(results)) for name, column in columns.items()]
            own_ms = f"{float(f'{typical(plain_ms(results.load(step))):.3g}'):g}"
            print_row([results.folder.name, found[0].rounds, own_ms, noise, *cells])
    means = [f"{mean_speedup(column.values()):.3f}" for column in columns.values()]
    print_row(["geometric mean", "", "", "", *means])
    ratios = [
        float(
            typical([runs[PLAIN[0]]["ms"] for runs in rounds])
            / typical([runs[PLAIN[1]]["ms"] for runs in rounds])
        )
        for results in programs
        if (rounds := results.load(step))
    ]
    print(
        f"plain against plain: {statistics.geometric_mean(ratios):.3f}, {min(ratios):.2f} to {max(ratios):.2f}\n"
    )


def shares_by_obstacle(runs: list[dict[str, Any]]) -> dict[str, float]:
    """Of all kernel time. A launch is reached if a setting beside its own gave the right outputs."""
    shares: dict[str, float] = defaultdict(float)
    for run in runs:
        is_reached = sum(trial["status"] == "ok" for trial in run.get("trials", [])) > 1
        reason = run.get("shape_reason") or "had no other setting that works"
        shares[REACHED if is_reached else reason.split(" at ")[0]] += run["share"]
    return shares


def print_reach(programs: list[Results]) -> None:
    answers = {results: answer for results in programs if (answer := results.load("search.default"))}
    if not answers:
        return
    print_row(["Program", "Kernel time with something to try", "The rest"])
    print("|---|--:|---|")
    reached = []
    for results, answer in answers.items():
        shares = shares_by_obstacle(answer["runs"])
        reached.append(shares.pop(REACHED, 0))
        rest = [f"{shares[reason]:.0%} {reason}" for reason in sorted(shares, key=lambda key: -shares[key])]
        print_row([results.folder.name, f"{reached[-1]:.0%}", "; ".join(rest)])
    print_row(["mean", f"{statistics.mean(reached):.0%}", ""])
    print()


def print_share_of_gain(programs: list[Results], mode: str) -> None:
    sides = [comparisons(programs, "time", f"{method}.{mode}") for method in ("search", "exhaustive")]
    if both := sides[0].keys() & sides[1].keys():
        found, best = (mean_speedup(side[results] for results in both) for side in sides)
        print(
            f"{mode}, {len(both)} programs: search {found:.3f}x, exhaustive {best:.3f}x: "
            f"{(found - 1) / (best - 1):.0%} of the gain"
        )


def print_effort(programs: list[Results], variant: str) -> None:
    if answers := [answer for results in programs if (answer := results.load(variant))]:
        entries = [entry for answer in answers for entry in answer.get("runs", [])]
        seen = {Path(entry["file"]).parent for entry in entries}
        print(
            f"{variant}: {len(answers)} programs, {len(seen)} kernels, "
            f"{sum(answer.get('measured', 0) + answer.get('reused', 0) for answer in answers)} trials, "
            f"{sum(answer['seconds'] for answer in answers):.0f} s"
        )


def print_differences(results: Results) -> None:
    verdicts = {("capture", results.load("capture").get("verdict", "not run"))}
    for runs in [results.load("check"), *results.load("time"), *results.load("whole")]:
        verdicts |= {(name, run["verdict"]) for name, run in runs.items()}
    for name, outcome in sorted(verdicts):
        if outcome not in ("identical", "verified"):
            print(f"{results.folder.name}, {name}: {outcome}")


def report(programs: list[Results]) -> None:
    for step in ("time", "whole"):
        print_table(programs, step)
    print_reach(programs)
    print(f"{sum(len(results.load('capture').get('kernels', [])) for results in programs)} kernels")
    for mode in MODES:
        print_share_of_gain(programs, mode)
    for variant in VARIANTS:
        print_effort(programs, variant)
    for results in programs:
        print_differences(results)
