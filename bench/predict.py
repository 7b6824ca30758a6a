#!/usr/bin/env python3
"""Scores `swarmtune predict` on a table of times, holding whole groups out, as shares of the best speed."""

import argparse
import json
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


def report(rows: pd.DataFrame) -> None:
    rows.loc["mean"] = rows.mean()
    print(rows.round(4).to_string())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--swarmtune", default="build/swarmtune")
    parser.add_argument("times")
    parser.add_argument("features", help="with a column 'group'")
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--only", type=int, help="stop after this many folds")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=float, default=1, help="the share of the times to learn from")
    parser.add_argument("--peer", action="store_true", help="also run scikit-learn")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        score_tables(options, Path(folder))


if __name__ == "__main__":
    main()
