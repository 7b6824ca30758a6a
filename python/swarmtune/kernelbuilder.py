"""Stands for `kernel_tuner.kernelbuilder`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ._kernel import Size, Source, refuse
from ._library import Record
from .interface import run_kernel


class PythonKernel:
    """A kernel to call with arrays. Each call copies them, as `run_kernel` does, so it suits tests, not loops.

    A call takes its arguments where `inputs` is true, and `arguments` elsewhere. It returns the NumPy arrays
    for which `outputs` is true. Arrays on a device are written in place, as in Kernel Tuner. `options` are
    those of `run_kernel`.
    """

    def __init__(
        self,
        kernel_name: str,
        kernel_string: Source,
        problem_size: Size,
        arguments: Sequence[Any],
        params: Record | None = None,
        inputs: Sequence[bool] | None = None,
        outputs: Sequence[bool] | None = None,
        verbose: bool = True,
        **options: Any,
    ) -> None:
        refuse(results_file=options.pop("results_file", None))
        self._kernel = kernel_name, kernel_string, problem_size
        self._arguments, self._options = arguments, options
        self.params = params or {}
        self.inputs = inputs or [True] * len(arguments)
        self.outputs = outputs or [True] * len(arguments)

    def __call__(self, *arguments: Any) -> list[Any]:
        choices = zip(arguments, self._arguments, self.inputs, strict=True)
        chosen = [new if is_input else old for new, old, is_input in choices]
        results = run_kernel(*self._kernel, chosen, self.params, **self._options)
        for argument, result in zip(chosen, results):
            if hasattr(argument, "__cuda_array_interface__"):
                argument[...] = result
        outputs = zip(results, self.outputs)
        return [result for result, is_output in outputs if is_output and isinstance(result, np.ndarray)]
