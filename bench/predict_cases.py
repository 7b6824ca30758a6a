"""The inputs on which bench/predict_inputs.py judges predictions. They follow from a seed alone."""

import math
import random
import shlex
from collections.abc import Iterator
from pathlib import Path

# Axes, and the base-2 logarithms of the fewest and the most elements on a processor and on a GPU.
EXAMPLES = {
    "matmul": (2, (13, 17), (16, 24)),
    "reduction": (1, (18, 24), (18, 27)),
    "stencil2d": (2, (16, 21), (16, 25)),
    "transpose": (2, (16, 22), (16, 25)),
}


def ladder(low: float, high: float, count: int, draws: random.Random) -> Iterator[float]:
    """One number from each of `count` equal steps between 2**low and 2**high, on a logarithmic scale."""
    return (2 ** (low + (high - low) * (step + draws.random()) / count) for step in range(count))


def rounded(length: float, kind: int, unit: int, draws: random.Random) -> int:
    """A power of two, a multiple of 8 units, or an odd multiple of 1, 2 or 4, which rules out large tiles."""
    if kind == 0:
        return int(2 ** round(math.log2(length)))
    if kind == 1:
        return max(round(length / (8 * unit)), 1) * 8 * unit
    unit *= draws.choice([1, 2, 4])
    return (int(length / unit) | 1) * unit


def sizes(problem: str, on_gpu: bool, count: int, seed: int) -> list[str]:
    """Distinct sizes of the three kinds in turn, whose sides differ by a factor of up to 4."""
    axes, *ranges = EXAMPLES[problem]
    draws = random.Random(f"{problem} {seed}")
    while True:
        found = []
        for step, elements in enumerate(ladder(*ranges[on_gpu], count, draws)):
            side, stretch = math.sqrt(elements), 2 ** draws.uniform(-1, 1)
            lengths, unit = ([elements], 16384) if axes == 1 else ([side * stretch, side / stretch], 16)
            found.append("x".join(str(rounded(length, step % 3, unit, draws)) for length in lengths))
        if len(set(found)) == count:
            return found


def swarms(on_gpu: bool, count: int, seed: int) -> Iterator[str]:
    draws = random.Random(f"swarm {seed}")
    for cells in ladder(11, 19 if on_gpu else 17, count, draws):
        dimensions = round(2 ** draws.uniform(3, 7))
        yield f"--input rastrigin --set particles={round(cells / dimensions)} --set {dimensions=} --set generations=30"


def regressions(folder: Path, on_gpu: bool, count: int, seed: int) -> Iterator[str]:
    """Writes tables of 4 to 256 features, which are fitted in whole and in small batches by turns."""
    from logreg import write_table

    draws = random.Random(f"logreg {seed}")
    for step, cells in enumerate(ladder(15, 22 if on_gpu else 20, count, draws)):
        features = round(2 ** draws.uniform(2, 8))
        path = folder / f"table-{round(cells / features)}x{features}.csv"
        write_table(path, round(cells / features), features)
        yield f"--input {shlex.quote(str(path))} --set iterations=10" + " --set batch=all" * (step % 2)


def baskets(folder: Path, on_gpu: bool, count: int, seed: int) -> Iterator[str]:
    """Writes transactions of 64 to 4,096 items. Each is a few of many patterns, with a fifth of it lost."""
    draws = random.Random(f"apriori {seed}")
    for length in ladder(12, 17 if on_gpu else 16, count, draws):
        rows, items, picks = round(length), round(2 ** draws.uniform(6, 12)), draws.randint(1, 3)
        width = draws.randint(5, 8)
        patterns = [[str(int(items * draws.random() ** 2)) for _ in range(width)] for _ in range(items // 4)]
        path = folder / f"baskets-{rows}x{items}.dat"
        with path.open("w") as stream:
            for _ in range(rows):
                chosen = (item for pattern in draws.choices(patterns, k=picks) for item in pattern)
                print(" ".join(item for item in chosen if draws.random() > 0.2), file=stream)
        yield f"--input {shlex.quote(str(path))} --set min-support={max(rows * picks // items, 4)}"


def inputs(problem: str, folder: Path, on_gpu: bool, count: int, seed: int) -> list[str]:
    """Each input as its options."""
    if problem == "swarm":
        return list(swarms(on_gpu, count, seed))
    if problem == "apriori":
        return list(baskets(folder, on_gpu, count, seed))
    if problem == "logreg":
        return list(regressions(folder, on_gpu, count, seed))
    return [f"--size {size}" for size in sizes(problem, on_gpu, count, seed)]
