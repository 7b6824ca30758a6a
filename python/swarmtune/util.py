"""The helpers of `kernel_tuner.util` that scripts use."""

from __future__ import annotations

import json
import math
from collections.abc import Container, Iterable, Mapping
from typing import Any

from ._library import Record


class ErrorConfig(str):
    """The value of `__error__` in the result of a configuration that failed."""


class InvalidConfig(ErrorConfig):
    """It exceeds the device, or its output is wrong."""


class CompilationFailedConfig(ErrorConfig):
    """It does not build."""


class RuntimeFailedConfig(ErrorConfig):
    """It does not launch, crashes or hangs."""


class NpEncoder(json.JSONEncoder):
    """Writes NumPy's scalars and arrays too."""

    def default(self, o: Any) -> Any:
        return o.tolist() if hasattr(o, "tolist") else super().default(o)


def restore_error(result: Record) -> None:
    """Gives a failure that was read from JSON its class. Older files have it in place of the time, or no time."""
    time = result.get("time")
    if "__error__" not in result and not (isinstance(time, (int, float)) and 0 <= time < math.inf):
        result["__error__"] = time if isinstance(time, str) else RuntimeFailedConfig.__name__
    if "__error__" in result:
        result.pop("time", None)
        kinds = {kind.__name__: kind for kind in ErrorConfig.__subclasses__()}
        result["__error__"] = kinds.get(result["__error__"], ErrorConfig)(result["__error__"])


def get_best_config(
    results: Iterable[Record], objective: str = "time", objective_higher_is_better: bool = False
) -> Record:
    """The best of the results that did not fail."""
    working = (result for result in results if "__error__" not in result)
    return (max if objective_higher_is_better else min)(working, key=lambda result: result[objective])


def get_config_string(
    params: Mapping[str, Any], keys: Container[str] | None = None, units: Mapping[str, str] | None = None
) -> str:
    """A result on one line, such as `block_size_x=64, time=0.125ms`."""
    return ", ".join(
        f"{name}={format(value, '.3f' if isinstance(value, float) else '')}{(units or {}).get(name, '')}"
        for name, value in params.items()
        if not keys or name in keys
    )
