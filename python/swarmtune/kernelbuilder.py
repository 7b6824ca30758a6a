"""Stands for `kernel_tuner.kernelbuilder`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ._kernel import Size, Source, refuse
from ._library import Record
from .interface import run_kernel


class PythonKernel:
    """A kernel to call with NumPy arguments. Each call is a `run_kernel`, so it suits tests, not loops.

    A call takes its arguments where `inputs` is true, and `arguments` elsewhere. It returns the arrays for
    which `outputs` is true. `options` are those of `run_kernel`.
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
        if any(hasattr(argument, "__cuda_array_interface__") for argument in arguments):
            raise ValueError("arguments: PythonKernel cannot write to arrays on the device; use run_kernel")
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
        return [result for result, is_output in zip(results, self.outputs) if is_output and result.ndim]
