#!/usr/bin/env python3
"""Scores `swarmtune predict` on a device, leaving one input out, as shares of the best speed that is known.

record: for each input, makes a database in which all the others were tuned one after another, as a user would.
        The databases share their first searches: half of the inputs are tuned for the other half, a copy gets
        half of the rest, and so on. Nothing that an input's own search proposed or measured reaches its database.
judge:  predicts each input from its database, and measures the answer afresh and interleaved with its rivals. The
        best is the fastest of all that are measured: the columns' configurations, the three fastest of each
        search on the input, and for a T1 problem the winner on every other input.
report: prints the means of what has been judged.

Finished steps are kept in the folder and not repeated, so a long run may be done in pieces.
"""

import argparse
import json
import math
import random
import shlex
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import mean
from typing import Any

import predict_cases

COLUMNS = ["prediction", "best of three", "nearest", "tuned", "default", "confidence"]
Config = dict[str, Any]
START = time.monotonic()


def run(options: argparse.Namespace, *words: object) -> Any:
    command = [options.swarmtune, *map(str, words), "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout)


def file_of(problem: str) -> Path | None:
    path = Path(__file__).parent.parent / "examples" / problem / f"{problem}.json"
    return path if problem in predict_cases.EXAMPLES else None


def ask(options: argparse.Namespace, command: str, database: Path, case: str, *more: object) -> Any:
    problem = file_of(options.problem) or options.problem
    return run(options, command, problem, "--db", database, *shlex.split(f"{case} {options.pass_on}"), *more)


def end_piece_if_due(options: argparse.Namespace) -> None:
    if time.monotonic() - START > options.seconds:
        raise SystemExit("the time is up; the same command goes on")


def tune(options: argparse.Namespace, database: Path, cases: list[str], seed: int) -> list[Any]:
    """A T1 problem takes all its sizes in one command."""
    searches = []
    for words in [" ".join(cases)] if file_of(options.problem) else cases:
        answer = ask(options, "tune", database, words, options.limit, "--seed", seed)
        searches += answer.get("runs", [answer])
    return [search | {"case": case} for search, case in zip(searches, cases, strict=True)]


def record_halves(options: argparse.Namespace, cases: list[str], node: int) -> None:
    """The node's database has all inputs but `cases`. Its children are 2 * node and the next."""
    folder = options.folder / options.problem
    if len(cases) == 1:
        (folder / f"{node}.case").write_text(cases[0])
        return
    halves = cases[: len(cases) // 2], cases[len(cases) // 2 :]
    for child, (left_out, tuned) in enumerate([halves, halves[::-1]], 2 * node):
        path, database = folder / f"{child}.tuned", folder / f"{child}.db"
        if not path.exists():
            end_piece_if_due(options)
            for stale in folder.glob(f"{child}.db*"):
                stale.unlink()
            if node > 1:
                shutil.copy(folder / f"{node}.db", database)
            path.write_text(json.dumps(tune(options, database, tuned, child)))
        record_halves(options, left_out, child)


def record(options: argparse.Namespace) -> None:
    folder = options.folder / options.problem
    folder.mkdir(parents=True, exist_ok=True)
    cases = options.inputs or predict_cases.inputs(
        options.problem, folder, options.gpu, options.count, options.seed
    )
    record_halves(options, random.Random(options.seed).sample(cases, len(cases)), 1)


def meets_conditions(problem: Path, case: str, config: Config) -> bool:
    names = config | {"ProblemSize": [int(length) for length in case.split()[-1].split("x")]}
    conditions = json.loads(problem.read_text())["ConfigurationSpace"]["Conditions"]
    return all(eval(condition["Expression"], names) for condition in conditions)


def fastest(search: Any, count: int) -> list[Config]:
    successes = [trial for trial in search["trials"] if trial["status"] == "ok"]
    return [trial["config"] for trial in sorted(successes, key=lambda trial: trial["time_ms"])[:count]]


def rivals_of(problem: str, case: str, searches: list[Any]) -> list[Config]:
    rivals = [config for search in searches if search["case"] == case for config in fastest(search, 3)]
    rivals += [search["best"]["config"] for search in searches if search["case"] == case]
    by_time = sorted(searches, key=lambda search: search["best"]["time_ms"], reverse=True)
    path, winners = file_of(problem), {search["case"]: search["best"]["config"] for search in by_time}
    return rivals + [config for config in winners.values() if path and meets_conditions(path, case, config)]


def text_of(config: Config) -> str:
    return ",".join(f"{name}={value}" for name, value in config.items())


def judge_input(
    options: argparse.Namespace, case: str, searches: list[Any], database: Path
) -> dict[str, Any]:
    tuned = next(search for search in searches if search["case"] == case)
    answer = ask(options, "predict", database, case)
    default = tuned["trials"][0]["config"]
    columns = {
        "prediction": [answer["config"]],
        "best of three": [answer["config"], *answer["alternatives"]],
        "nearest": [answer.get("nearest", {}).get("config", default)],
        "tuned": [tuned["best"]["config"]],
        "default": [default],
    }
    rivals = rivals_of(options.problem, case, searches)
    texts = list(dict.fromkeys(text_of(config) for group in [*columns.values(), rivals] for config in group))
    words = [f"--rounds={options.rounds}", *(f"--config={text}" for text in texts)]
    trials = ask(options, "measure", database, case, *words)["trials"]
    times = {text: trial["time_ms"] or math.inf for text, trial in zip(texts, trials, strict=True)}
    shares = {
        name: min(times.values()) / min(times[text_of(config)] for config in group)
        for name, group in columns.items()
    }
    return shares | {
        "confidence": answer["confidence"],
        "input": tuned["input"],
        "answer": answer,
        "trials": trials,
    }


def judge(options: argparse.Namespace) -> None:
    folder = options.folder / options.problem
    paths = sorted(folder.glob("*.tuned"), key=lambda path: int(path.stem), reverse=True)
    searches = [search for path in paths for search in json.loads(path.read_text())]
    for path in sorted(folder.glob("*.case")):
        if path.with_suffix(".judged").exists():
            continue
        end_piece_if_due(options)
        with tempfile.TemporaryDirectory() as scratch:
            database = Path(shutil.copy(path.with_suffix(".db"), scratch))
            run(options, "train", "--db", database)
            row = judge_input(options, path.read_text(), searches, database)
        path.with_suffix(".judged").write_text(json.dumps(row))
        print(f"{row['input']}:", *(f"{name} {row[name]:.3f}" for name in COLUMNS), flush=True)


def print_means(name: str, rows: list[dict[str, float]]) -> dict[str, float]:
    means = {column: mean(row[column] for row in rows) for column in COLUMNS}
    losses = f"{(1 - means['prediction']) / (1 - means['nearest']):.2f}" if means["nearest"] < 1 else ""
    print(f"| {name} | {len(rows)} |", *(f"{share:.3f} |" for share in means.values()), f"{losses} |")
    return means


def report(options: argparse.Namespace) -> None:
    print("| problem | inputs |", *(f"{name} |" for name in COLUMNS), "loss over the nearest's |")
    tables = {
        folder.name: [json.loads(path.read_text()) for path in folder.glob("*.judged")]
        for folder in sorted(options.folder.iterdir())
    }
    print_means("mean", [print_means(name, rows) for name, rows in tables.items() if rows])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("step", choices=["record", "judge", "report"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("problem", nargs="?", help="the name of an example or a workload")
    parser.add_argument("inputs", nargs="*", help="for spgemm, each as one word: '--input a.mtx'")
    parser.add_argument("--swarmtune", default="build/swarmtune")
    parser.add_argument("--gpu", action="store_true", help="choose inputs that suit a GPU")
    parser.add_argument("--count", type=int, default=8, help="of the inputs to choose")
    parser.add_argument("--seed", type=int, default=189, help="of their choice")
    parser.add_argument("--limit", default="--budget=50", help="of each search, as an option of tune")
    parser.add_argument("--seconds", type=float, default=math.inf, help="after which no step is begun")
    parser.add_argument("--rounds", type=int, default=25)
    parser.add_argument("--pass-on", default="", help="further options of the step's commands")
    options = parser.parse_args()
    if options.step != "report" and not options.problem:
        parser.error(f"{options.step} needs a problem")
    {"record": record, "judge": judge, "report": report}[options.step](options)


if __name__ == "__main__":
    main()
