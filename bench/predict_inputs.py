#!/usr/bin/env python3
"""Scores `swarmtune predict` on a device, leaving one input out, as shares of the best speed that is known.

record: tunes each input in a database of its own, with a seed of its own, so that no search learns from another.
judge:  predicts each input from the others' databases, and measures the answer afresh and interleaved with its
        rivals. The best is the fastest of all that are measured: the columns' configurations, the input's own
        three fastest, and for a T1 problem every other input's winner.
report: prints the means of what has been judged.

Finished steps are kept in the folder and not repeated, so a long run may be done in pieces.
"""

import argparse
import json
import math
import shlex
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean
from typing import Any

import predict_cases

COLUMNS = ["prediction", "best of three", "nearest", "tuned", "default", "confidence"]
Config = dict[str, Any]


def run(options: argparse.Namespace, *words: object) -> Any:
    command = [options.swarmtune, *map(str, words), "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout)


def file_of(problem: str) -> Path | None:
    path = Path(__file__).parent.parent / "examples" / problem / f"{problem}.json"
    return path if problem in predict_cases.EXAMPLES else None


def ask(options: argparse.Namespace, command: str, database: Path, case: str, *more: object) -> Any:
    problem = file_of(options.problem) or options.problem
    return run(options, command, problem, "--db", database, *shlex.split(f"{case} {options.pass_on}"), *more)


def record(options: argparse.Namespace) -> None:
    folder = options.folder / options.problem
    folder.mkdir(parents=True, exist_ok=True)
    cases = options.inputs or predict_cases.inputs(
        options.problem, folder, options.gpu, options.count, options.seed
    )

    def tune(index: int, case: str) -> None:
        path, limits = folder / f"{index}.tuned", ["--budget", options.budget, "--seed", index + 1]
        if not path.exists():
            path.write_text(
                json.dumps(ask(options, "tune", path.with_suffix(".db"), case, *limits) | {"case": case})
            )

    with ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(tune, range(len(cases)), cases))


def meets_conditions(problem: Path, case: str, config: Config) -> bool:
    names = config | {"ProblemSize": [int(length) for length in case.split()[-1].split("x")]}
    conditions = json.loads(problem.read_text())["ConfigurationSpace"]["Conditions"]
    return all(eval(condition["Expression"], names) for condition in conditions)


def rivals_of(problem: str, tuned: Any, others: list[Any]) -> list[Config]:
    successes = [trial for trial in tuned["trials"] if trial["status"] == "ok"]
    rivals = [trial["config"] for trial in sorted(successes, key=lambda trial: trial["time_ms"])[:3]]
    path, winners = file_of(problem), [other["best"]["config"] for other in others]
    return rivals + [config for config in winners if path and meets_conditions(path, tuned["case"], config)]


def text_of(config: Config) -> str:
    return ",".join(f"{name}={value}" for name, value in config.items())


def judge_input(
    options: argparse.Namespace, path: Path, others: list[Path], database: Path
) -> dict[str, Any]:
    tuned = json.loads(path.read_text())
    run(options, "import", *(other.with_suffix(".db") for other in others), "--db", database)
    answer = ask(options, "predict", database, tuned["case"])
    columns = {
        "prediction": [answer["config"]],
        "best of three": [answer["config"], *answer["alternatives"]],
        "nearest": [answer.get("nearest", {}).get("config", {})],
        "tuned": [tuned["best"]["config"]],
        "default": [{}],
    }
    rivals = rivals_of(options.problem, tuned, [json.loads(other.read_text()) for other in others])
    texts = list(dict.fromkeys(text_of(config) for group in [*columns.values(), rivals] for config in group))
    words = [f"--rounds={options.rounds}", *(f"--config={text}" for text in texts)]
    trials = ask(options, "measure", database, tuned["case"], *words)["trials"]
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
    paths = sorted((options.folder / options.problem).glob("*.tuned"))
    for path in paths:
        if not path.with_suffix(".judged").exists():
            with tempfile.TemporaryDirectory() as scratch:
                others = [other for other in paths if other != path]
                row = judge_input(options, path, others, Path(scratch) / "others.db")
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
    parser.add_argument("inputs", nargs="*", help="for apriori and spgemm, each as one word: '--input a.mtx'")
    parser.add_argument("--swarmtune", default="build/swarmtune")
    parser.add_argument("--gpu", action="store_true", help="choose inputs that suit a GPU")
    parser.add_argument("--count", type=int, default=8, help="of the inputs to choose")
    parser.add_argument("--seed", type=int, default=2, help="of their choice")
    parser.add_argument("--budget", type=int, default=50)
    parser.add_argument(
        "--jobs", type=int, default=1, help="searches at once, which disturb each other's times"
    )
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument("--pass-on", default="", help="further options of the step's commands")
    options = parser.parse_args()
    if options.step != "report" and not options.problem:
        parser.error(f"{options.step} needs a problem")
    {"record": record, "judge": judge, "report": report}[options.step](options)


if __name__ == "__main__":
    main()
