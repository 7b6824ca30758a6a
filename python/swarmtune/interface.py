"""`tune_kernel` and `run_kernel`, with Kernel Tuner's arguments and results."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from ._kernel import Kernel, Size, Source, refuse
from ._library import FilePath, Record
from ._results import Metrics, Results
from ._run import Run
from ._search import goals, search_options
from ._space import Restrictions, Space
from .observers import BenchmarkObserver, OutputObserver
from .observers.nvml import NVMLObserver


def tune_kernel(
    kernel_name: str,
    kernel_source: Source,
    problem_size: Size,
    arguments: Sequence[Any],
    tune_params: Mapping[str, Iterable[Any]],
    grid_div_x: Size = None,
    grid_div_y: Size = None,
    grid_div_z: Size = None,
    restrictions: Restrictions = None,
    answer: Sequence[Any] | None = None,
    atol: float = 1e-6,
    verify: Callable[..., object] | None = None,
    verbose: bool = False,
    lang: str | None = None,
    device: int | str = 0,
    platform: int = 0,
    smem_args: Mapping[str, Size] | None = None,
    cmem_args: Mapping[str, Any] | None = None,
    texmem_args: None = None,
    compiler: None = None,
    compiler_options: Iterable[str] | None = None,
    defines: Mapping[str, Any] | None = None,
    log: None = None,
    iterations: int | None = None,
    block_size_names: Sequence[str] | None = None,
    quiet: bool = False,
    strategy: str | None = None,
    strategy_options: Mapping[str, Any] | None = None,
    cache: FilePath | None = None,
    metrics: Metrics | None = None,
    simulation_mode: None = None,
    parallel: bool | int | None = None,
    observers: Sequence[BenchmarkObserver] | None = None,
    objective: str | None = None,
    objective_higher_is_better: bool | None = None,
    objectives: Mapping[str, bool] | None = None,
    seed: int | None = None,
    *,
    database: FilePath | None = None,
    fresh: bool = False,
    workers: int | None = None,
) -> tuple[list[Record], Record]:
    """Builds, checks and times a kernel's configurations. The arrays that it is given never change.

    Args:
        kernel_source: The code, its file, or a function from a configuration to the code.
        problem_size: Up to three extents, which are divided by `grid_div_x`, `grid_div_y` and `grid_div_z`,
            or else by the block's size, to count the blocks. Each may be an expression or a callable.
        arguments: NumPy scalars, and NumPy, CuPy or PyTorch arrays.
        tune_params: The values of each parameter. The code sees them as macros, unless `defines` is given.
        restrictions: Expressions or callables that a configuration must meet.
        answer: For each argument, its expected contents or None. Nothing else is compared.
        verify: Replaces the comparison, as `verify(answer, outputs, atol=atol)`.
        iterations: The timed launches of each configuration. By default, slow ones get fewer.
        strategy: By default all configurations are tried, or "swarm" searches if there is a budget. "predict"
            launches nothing, and gives a `best_config` and its `source` from the trials of other inputs.
        strategy_options: The budgets `max_fevals`, `time_limit` and `fraction`.
        observers: NVMLObservers and OutputObservers, whose findings are added to each result.
        cache: A cache file of Kernel Tuner's, whose configurations are not measured again.
        metrics: Expressions or callables of a result, which are added to it and can be the `objective`.
        parallel: Has no effect, as builds always run side by side.
        database: Where trials are stored and reused from; by default the user's. May be ":memory:".
        fresh: Measures again what the database has.
        workers: The most processes that build.

    Returns:
        The results, and a description of the run with the `best_config`. A result has the parameters, the
        `time` in milliseconds and the metrics; or else `__error__`, `status` and `reason`.

    Raises:
        ValueError, TypeError: For bad input, and for an argument that cannot be honoured.
        TuningError: When no configuration works, or the machine fails.
        Interrupted: After Ctrl-C.
    """
    refuse(texmem_args=texmem_args, compiler=compiler, log=log, simulation_mode=simulation_mode)
    observers = observers or ()
    refuse(observers=[item for item in observers if not isinstance(item, (NVMLObserver, OutputObserver))])
    readers = [item for item in observers if isinstance(item, OutputObserver)]
    if answer is not None and len(answer) != len(arguments):
        raise TypeError("answer must have an item, or None, for each argument")
    options = search_options(strategy, strategy_options)
    space = Space(tune_params, restrictions)
    kernel = Kernel(
        kernel_name, kernel_source, problem_size, arguments, space, grid_div_x, grid_div_y, grid_div_z,
        lang, device, platform, smem_args, cmem_args, compiler_options, defines, block_size_names,
        None if verify or readers else answer, atol,
    )  # fmt: skip
    wanted, metrics = goals(objective, objective_higher_is_better, objectives), dict(metrics or {})
    for goal in wanted.keys() - {"time", *metrics} if observers else ():  # the engine learns it as a metric
        metrics[goal] = operator.itemgetter(goal)
    run = Run(kernel, Results(space, metrics, observers), wanted, quiet, verbose)
    if cache and strategy != "predict":
        run.use_cache(cache)
    if verify or readers:
        run.inspect_outputs(verify, readers, answer, atol)
    return run.tune(
        **options, seed=seed, samples=iterations, db=database, fresh=fresh or None, workers=workers
    )


def run_kernel(
    kernel_name: str,
    kernel_source: Source,
    problem_size: Size,
    arguments: Sequence[Any],
    params: Mapping[str, Any],
    grid_div_x: Size = None,
    grid_div_y: Size = None,
    grid_div_z: Size = None,
    lang: str | None = None,
    device: int | str = 0,
    platform: int = 0,
    smem_args: Mapping[str, Size] | None = None,
    cmem_args: Mapping[str, Any] | None = None,
    texmem_args: None = None,
    compiler: None = None,
    compiler_options: Iterable[str] | None = None,
    defines: Mapping[str, Any] | None = None,
    block_size_names: Sequence[str] | None = None,
    quiet: bool = False,
    log: None = None,
) -> list[Any]:
    """Launches one configuration once, and returns a copy of each argument as the kernel left it.

    The arguments and exceptions are those of `tune_kernel`; `params` has one value for each parameter.
    """
    refuse(texmem_args=texmem_args, compiler=compiler, log=log)
    space = Space({name: [value] for name, value in params.items()} or {"swarmtune_unused": [0]})
    kernel = Kernel(
        kernel_name, kernel_source, problem_size, arguments, space, grid_div_x, grid_div_y, grid_div_z,
        lang, device, platform, smem_args, cmem_args, compiler_options, defines, block_size_names,
    )  # fmt: skip
    with kernel.open(db=":memory:") as tuner:
        tuner.work("run")
        return [
            kernel.output(tuner, i) if i in kernel.buffers else item for i, item in enumerate(kernel.values)
        ]
