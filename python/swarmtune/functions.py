"""Tunes any Python function, by ask and tell."""

from __future__ import annotations

import math
import time
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ._library import FilePath, Record, Tuner, TuningError
from ._progress import Progress
from ._space import Restrictions, Space
from .util import get_config_string


def tune(
    function: Callable[..., Any],
    parameters: Mapping[str, Iterable[Any]],
    restrictions: Restrictions = None,
    *,
    returns_cost: bool = False,
    budget: int | None = None,
    seconds: float | None = None,
    strategy: str | None = None,
    seed: int | None = None,
    name: str | None = None,
    input: str | None = None,
    database: FilePath | None = None,
    fresh: bool = False,
    quiet: bool = False,
) -> Record:
    """Finds the keyword arguments with which a function is fastest. A call that raises is a failed trial.

    Args:
        function: Is called in this process, several times for each configuration. It must wait for its work.
        parameters: The values of each keyword argument.
        restrictions: Expressions or callables that a configuration must meet.
        returns_cost: The function is called once for each configuration, and returns a positive number to
            minimise in place of its time.
        budget, seconds: The most configurations and time. By default the search goes on until it settles.
        name: Trials are stored under it, and reused by later calls. Without it nothing is stored.
        input: Keeps the results for unlike data apart.
        database: By default the user's. May be ":memory:".
        fresh: Measures again what the database has, as is needed after the function has changed.
    """
    space = Space(parameters, restrictions)
    progress = Progress(quiet, False, "cost" if returns_cost else "time")
    progress.expected = budget
    database, name = (database, name) if name else (":memory:", "the function")
    document = {"General": {"BenchmarkName": name}, "ConfigurationSpace": space.document()}
    options = {"budget": budget, "time": seconds, "strategy": strategy, "seed": seed, "input": input}
    options |= {"fresh": fresh or None, **({"samples": 1, "search-only": 1} if returns_cost else {})}
    seen: set[str] = set()
    errors: list[Exception] = []
    with Tuner(document, db=database, **options) as tuner:

        def at_hand() -> Record:
            return space.config({name: tuner.value(name) for name in space.values})

        try:
            while tuner.call("ask"):
                config, cost = at_hand(), math.nan
                try:
                    start = time.perf_counter()
                    returned = function(**config)
                    cost = float(returned) if returns_cost else (time.perf_counter() - start) * 1e3
                except Exception as error:  # noqa: BLE001 (any failure is the configuration's)
                    errors.append(error)
                    tuner.call("reject", repr(error))
                tuner.call("tell", cost)
                line = get_config_string(config)
                if line not in seen:
                    seen.add(line)
                    failed = errors and math.isnan(cost)
                    progress.count(
                        f"{line}: {repr(errors[-1]) if failed else f'{cost:.4g}'}", None if failed else cost
                    )
                    progress.show()
            tuner.check()
        except TuningError as failure:
            raise failure from (errors[0] if errors else None)
        finally:
            progress.end()
        if errors:
            warnings.warn(f"{len(errors)} calls of {name} failed, the first with {errors[0]!r}", stacklevel=2)
        return at_hand()
