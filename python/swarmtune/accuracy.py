"""Stands for `kernel_tuner.accuracy`: trades precision for speed."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ._arrays import Array, on_host
from ._library import Record
from .observers import OutputObserver

# Of the absolute errors and the relative ones.
_MEASURES: dict[str, Callable[[Array, Array], Any]] = {
    "mse": lambda absolute, _: np.mean(absolute**2),
    "rmse": lambda absolute, _: np.sqrt(np.mean(absolute**2)),
    "mae": lambda absolute, _: np.mean(absolute),
    "max": lambda absolute, _: np.max(absolute),
    "mre": lambda _, relative: np.mean(relative),
    "rmsre": lambda _, relative: np.sqrt(np.mean(relative**2)),
    "max_rel": lambda _, relative: np.max(relative),
}


class Tunable:
    """An argument that is the one of `arrays` which the value of the parameter `param_key` selects."""

    def __init__(self, param_key: str, arrays: Mapping[Any, Any] | Sequence[Any]) -> None:
        self.param_key = param_key
        self._arrays = arrays if isinstance(arrays, Mapping) else dict(enumerate(arrays))

    def __call__(self, config: Record) -> Any:
        if config.get(self.param_key) not in self._arrays:
            raise ValueError(f"arguments: {self.param_key!r} must be a parameter among {list(self._arrays)}")
        return self._arrays[config[self.param_key]]


class TunablePrecision(Tunable):
    """The array in the type that the parameter names: "half", "float", "double", or a key of `dtypes`."""

    def __init__(self, param_key: str, array: Any, dtypes: Mapping[str, Any] | None = None) -> None:
        dtypes = dtypes or {"half": np.float16, "float": np.float32, "double": np.float64}
        super().__init__(param_key, {name: array.astype(kind, copy=False) for name, kind in dtypes.items()})


class AccuracyObserver(OutputObserver):
    """Adds the largest error of the outputs to each result, as `key`. Nothing is rejected for its error.

    `metric` is MSE, RMSE, MAE, max, MRE, RMSRE or max_rel, or a function of an answer and an output.
    Relative errors divide by at least `atol`.
    """

    def __init__(self, metric: Any = "rmse", key: str = "error", *, atol: float = 1e-8) -> None:
        if not callable(metric) and metric.lower() not in _MEASURES:
            raise ValueError(f"metric: {metric!r} is no function, and none of {', '.join(_MEASURES)}")
        self._metric, self._key, self._atol = metric, key, atol

    def _measure(self, answer: Any, output: Any) -> Any:
        if callable(self._metric):
            return self._metric(answer, output)
        expected = on_host(answer, "answer").ravel().astype(float, copy=False)
        absolute = np.abs(expected - on_host(output, "output").ravel())
        return _MEASURES[self._metric.lower()](absolute, absolute / np.maximum(np.abs(expected), self._atol))

    def process_output(self, answer: Sequence[Any] | None, outputs: Sequence[Any]) -> None:
        errors = [self._measure(*pair) for pair in zip(answer or (), outputs) if pair[1] is not None]
        if not errors:
            raise ValueError("answer: an AccuracyObserver needs the expected contents of an array")
        self._error = float(np.max(errors))

    def get_results(self) -> Record:
        return {self._key: self._error}
