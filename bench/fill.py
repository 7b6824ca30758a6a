#!/usr/bin/env python3
"""Times the making of a large buffer's contents, against NumPy, with which Kernel Tuner's users make theirs."""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

Case = tuple[str, dict[str, str], Callable[[], object]]


def cases(folder: Path, count: int) -> list[Case]:
    random = np.random.default_rng(1)
    raw, doubles, integers = folder / "raw.bin", folder / "doubles.npy", folder / "integers.npy"
    random.random(count, dtype=np.float32).tofile(raw)
    np.save(doubles, random.random(count))
    np.save(integers, random.integers(0, 1000, count))

    def read(type_name: str, path: Path) -> dict[str, str]:
        return {"Type": type_name, "FillType": "BinaryRaw", "DataSource": path.name}

    return [
        (
            "Random, normal `float`",
            {"Type": "float", "FillType": "Random"},
            lambda: random.standard_normal(count, dtype=np.float32),
        ),
        (
            "Random, normal `half`",
            {"Type": "half", "FillType": "Random"},
            lambda: random.standard_normal(count, dtype=np.float32).astype(np.float16),
        ),
        (
            "Random, `int32`",
            {"Type": "int32", "FillType": "Random"},
            lambda: random.integers(0, 100, count, dtype=np.int32),
        ),
        (
            "The generator `(i * 7 + 3) % 1000`",
            {"Type": "int32", "FillType": "Generator", "DataSource": "(i * 7 + 3) % 1000"},
            lambda: (np.arange(count, dtype=np.int32) * 7 + 3) % 1000,
        ),
        ("A raw file", read("float", raw), lambda: np.fromfile(raw, dtype=np.float32)),
        (
            "A `.npy` of doubles, as `float`",
            read("float", doubles),
            lambda: np.load(doubles).astype(np.float32),
        ),
        (
            "A `.npy` of `int64`, as `int32`",
            read("int32", integers),
            lambda: np.load(integers).astype(np.int32),
        ),
    ]


def write_problem(folder: Path, argument: dict[str, str], count: int) -> Path:
    (folder / "empty.cl").write_text("kernel void empty(global void *data) {}\n")
    kernel = {
        "KernelName": "empty",
        "KernelFile": "empty.cl",
        "GlobalSize": {"X": 1},
        "LocalSize": {"X": 1},
        "Arguments": [{"MemoryType": "Vector", "Size": count, **argument}],
    }
    path = folder / "problem.json"
    path.write_text(
        json.dumps({"ConfigurationSpace": {"TuningParameters": []}, "KernelSpecification": kernel})
    )
    return path


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    result = work()
    elapsed = time.perf_counter() - start
    del result
    return 1000 * elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="bench/fill in the build folder")
    parser.add_argument("--count", type=int, default=1 << 26, help="numbers in the buffer")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    print("| Contents | NumPy, ms | swarmtune, ms | Ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        for label, argument, peer in cases(Path(name), options.count):
            problem = write_problem(Path(name), argument, options.count)
            pairs = [
                (milliseconds(peer), float(subprocess.check_output([options.program, problem])))
                for _ in range(options.repeats)
            ]
            theirs, ours = (statistics.median(times) for times in zip(*pairs, strict=True))
            print(f"| {label} | {theirs:.0f} | {ours:.0f} | {theirs / ours:.1f} |", flush=True)


if __name__ == "__main__":
    main()
