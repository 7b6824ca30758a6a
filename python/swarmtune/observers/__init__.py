"""Stands for `kernel_tuner.observers`."""


class BenchmarkObserver:
    """Lets scripts define observers. Kernels run in other processes, so only NVMLObserver can be used."""
