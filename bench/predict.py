"""Scores `swarmtune predict` on inputs that it has not seen, as the share of the best speed.

tables: holds whole groups out of a table of times, fold by fold.
inputs: tunes a problem on every input but one, predicts that one, and measures the prediction beside the
        input's own winner and the winner of the nearest input.
"""

import argparse
import json
import shlex
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd


def run(program: str, *words: object) -> Any:
    command = [program, *map(str, words), "--json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True, text=True).stdout)


def trees_peer(features: pd.DataFrame, speeds: pd.DataFrame, held: pd.Index) -> tuple[float, float]:
    """The speed that scikit-learn's extremely randomised trees reach on whole rows, and their seconds."""
    from sklearn.ensemble import ExtraTreesRegressor

    points = np.arcsinh(features.drop(columns="group").fillna(0))
    start = time.perf_counter()
    forest = ExtraTreesRegressor(100, max_features=0.2, min_samples_leaf=2, random_state=0)
    picks = forest.fit(points.drop(held), speeds.drop(held)).predict(points.loc[held]).argmax(axis=1)
    return speeds.loc[held].to_numpy()[np.arange(len(held)), picks].mean(), time.perf_counter() - start


def score_tables(options: argparse.Namespace, folder: Path) -> None:
    times, features = pd.read_csv(options.times), pd.read_csv(options.features, index_col="input")
    names = [name for name in times.columns if name not in ("input", "time_ms")]
    table = times.assign(time_ms=pd.to_numeric(times.time_ms, errors="coerce"))
    table = table.pivot_table(index="input", columns=names, values="time_ms").loc[features.index]
    speeds = table.rdiv(table.min(axis=1), axis=0).fillna(0)
    groups = pd.factorize(features["group"])[0]
    folds = np.random.default_rng(options.seed).permutation(groups.max() + 1)[groups] % options.folds
    rows = []
    for fold in range(options.only or options.folds):
        held, path = features.index[folds == fold], folder / "times.csv"
        times[~times["input"].isin(held)].sample(frac=options.keep, random_state=0).to_csv(path, index=False)
        start = time.perf_counter()
        answer = run(options.swarmtune, "predict", "--times", path, "--features", options.features)
        row = {"seconds": time.perf_counter() - start, "own estimate": answer["quality"]["prediction"]}
        predictions = [each for each in answer["predictions"] if each["input"] in held]
        picks = np.array(
            [
                [
                    speeds.at[each["input"], tuple(config[name] for name in names)]
                    for config in [each["config"], *each["alternatives"][:2]]
                ]
                for each in predictions
            ]
        )
        row["confidence"] = np.mean([each["confidence"] for each in predictions])
        row |= {"prediction": picks[:, 0].mean(), "best of three": picks.max(axis=1).mean()}
        row["fixed"] = speeds.loc[held, speeds.drop(held).mean().idxmax()].mean()
        if options.peer:
            row["scikit-learn"], row["its seconds"] = trees_peer(features, speeds, held)
        rows.append(row)
    report(pd.DataFrame(rows))


def score_inputs(options: argparse.Namespace, folder: Path) -> None:
    """Each input is tuned in a database of its own, so that no search has learnt from a held-out input."""
    inputs = [shlex.split(each) for each in options.inputs]

    def ask(command: str, database: str, words: list[str], *more: object) -> Any:
        return run(options.swarmtune, command, options.problem, "--db", folder / database, *words, *more)

    winners = [
        ask("tune", f"{index}.db", words, "--budget", options.budget)["best"]["config"]
        for index, words in enumerate(inputs)
    ]
    rows = []
    for index, words in enumerate(inputs):
        for other in set(range(len(inputs))) - {index}:
            run(options.swarmtune, "import", folder / f"{other}.db", "--db", folder / f"without-{index}.db")
        answer = ask("predict", f"without-{index}.db", words)
        configs = {"prediction": answer["config"], "nearest": answer["nearest"]["config"]}
        configs |= {"tuned": winners[index], "default": {}}
        texts = {
            key: ",".join(f"{name}={value}" for name, value in each.items()) for key, each in configs.items()
        }
        distinct = list(dict.fromkeys(texts.values()))
        trials = ask("measure", "measured.db", words, *(f"--config={text}" for text in distinct))["trials"]
        speeds = {key: 1 / (trials[distinct.index(text)]["time_ms"] or np.inf) for key, text in texts.items()}
        row = {key: speed / max(speeds.values()) for key, speed in speeds.items()}
        rows.append(row | {"confidence": answer["confidence"]})
    report(pd.DataFrame(rows, index=options.inputs))


def report(rows: pd.DataFrame) -> None:
    rows.loc["mean"] = rows.mean()
    print(rows.round(4).to_string())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--swarmtune", default="build/swarmtune")
    modes = parser.add_subparsers(required=True)
    tables = modes.add_parser("tables")
    tables.set_defaults(score=score_tables)
    tables.add_argument("times")
    tables.add_argument("features", help="with a column 'group'")
    tables.add_argument("--folds", type=int, default=5)
    tables.add_argument("--only", type=int, help="stop after this many folds")
    tables.add_argument("--seed", type=int, default=1)
    tables.add_argument("--keep", type=float, default=1, help="the share of the times to learn from")
    tables.add_argument("--peer", action="store_true", help="also run scikit-learn")
    inputs = modes.add_parser("inputs")
    inputs.set_defaults(score=score_inputs)
    inputs.add_argument("problem")
    inputs.add_argument("inputs", nargs="+", help="each as one word, such as '--size 512x512'")
    inputs.add_argument("--budget", type=int, default=50)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        options.score(options, Path(folder))


if __name__ == "__main__":
    main()
