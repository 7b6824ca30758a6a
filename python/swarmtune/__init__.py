"""Tunes OpenCL and CUDA kernels, and any Python function.

`tune_kernel` and `run_kernel` take Kernel Tuner's arguments. `tune` takes a function, and `best`,
`predict` and `results` read what was stored. The work is done by libswarmtune-tuner.
"""

from . import strategies, util
from ._library import Interrupted, TuningError
from .functions import tune
from .interface import run_kernel, tune_kernel
from .stored import best, predict, results

__all__ = [
    "Interrupted",
    "TuningError",
    "best",
    "predict",
    "results",
    "run_kernel",
    "strategies",
    "tune",
    "tune_kernel",
    "util",
]
