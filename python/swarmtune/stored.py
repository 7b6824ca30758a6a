"""What the database knows."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from ._library import FilePath, Record, Tuner

if TYPE_CHECKING:
    from pandas import DataFrame


def _rows(view: str, database: FilePath | None, **equal: str | None) -> list[Record]:
    tests = [f"{name} = CAST(x'{text.encode().hex()}' AS TEXT)" for name, text in equal.items() if text]
    with Tuner(None, db=database) as tuner:
        rows: list[Record] = tuner.work("query", f"SELECT * FROM {view} WHERE {' AND '.join(['1', *tests])}")[
            "rows"
        ]
    for row in rows:
        config = json.loads(row["config"]) if isinstance(row["config"], str) else row["config"]
        row["config"] = _visible(config)
    return rows


def _visible(config: Record) -> Record:
    return {name: value for name, value in config.items() if not name.startswith("swarmtune_")}


def best(
    name: str, *, input: str | None = None, device: str | None = None, database: FilePath | None = None
) -> Record:
    """The best stored settings of a kernel or a function.

    `input` is a kernel's problem size, such as "4096x4096", or the label that `tune` was given. LookupError
    says that nothing is stored, or that `input` or `device` must choose among several.
    """
    rows = _rows("best", database, problem=name, input=input, device=device)
    if len({(row["input"], row["device"]) for row in rows}) != 1:
        choices = "; ".join(f"input={row['input']!r}, device={row['device']!r}" for row in rows)
        raise LookupError(f"choose for {name} among: {choices}" if rows else f"nothing is stored for {name}")
    config: Record = max(rows, key=lambda row: row["trial"])["config"]
    return config


def predict(
    problem: FilePath, size: str | None = None, *, device: str | None = None, database: FilePath | None = None
) -> Record:
    """What `swarmtune predict --json` says of a problem file at a size such as "1536x1536"."""
    with Tuner(problem, size=size, device=device, db=database) as tuner:
        return tuner.work("predict")


def results(name: str | None = None, *, database: FilePath | None = None) -> DataFrame:
    """A row for each stored configuration of a kernel or a function, or of all. It needs pandas."""
    from pandas import DataFrame

    rows = [
        (row.pop("config"), row.pop("metrics") or {}, row) for row in _rows("results", database, problem=name)
    ]
    # The parameters come first, and replace any column of the same name.
    return DataFrame([config | row | metrics | config for config, metrics, row in rows])
