"""Stands for `kernel_tuner.observers`."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any


class BenchmarkObserver:
    """Lets scripts define observers. Kernels run in other processes, so no observer can watch a launch."""


class OutputObserver(BenchmarkObserver, ABC):
    """Is shown each configuration's outputs, in place of the comparison with `answer`."""

    @abstractmethod
    def process_output(self, answer: Sequence[Any] | None, outputs: Sequence[Any]) -> None:
        """`outputs` has None where `answer` has."""

    @abstractmethod
    def get_results(self) -> dict[str, Any]:
        """What to add to the result of the configuration that was shown last."""
