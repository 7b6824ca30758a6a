#!/usr/bin/env python3
"""Times `swarmtune run` as a whole command, from its files to its files, against the same job in Python.

    bench/runs.py build/swarmtune logreg:4000000:%.2f apriori:retail.dat.xz:0.1%:12 spgemm:A.mtx swarm:ackley

logreg:ROWS:FORMAT     150 full-batch steps on 21 random features, written in that format. The peer reads with
                       the fastest of Polars, PyArrow, pandas and NumPy that is installed, and descends with
                       NumPy, or with PyTorch given --torch.
apriori:FILE:P%:COPIES writes the itemsets of so many copies of the file. The peer is the faster of pyfim's
                       Eclat and FP-growth, and writes nothing.
spgemm:FILE            writes the matrix's square; a number stands for a seven-point stencil on a cube of that
                       side. The peer is SciPy.
swarm:FUNCTION         has no peer here; see swarm.py.

"First" starts with empty caches of programs, and "repeated" is a median. The peers are timed in a running
process, after their imports and, with PyTorch, after the driver's start; "start" is what a new one would add.
"""

import argparse
import importlib
import importlib.util
import json
import lzma
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from logreg import ITERATIONS, RATE, Floats, median_ms, numpy_descent, scaled

FEATURES = 21
DISTINCT_ROWS = 10_000

# A child's peak memory counts its parent's, so a small process starts the command.
LAUNCHER = """import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(1e3 * (time.perf_counter() - start), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"""


@dataclass
class Job:
    words: list[str]
    path: Path | None = None
    peers: dict[str, Callable[[], Any]] = field(default_factory=dict)  # by the module that each needs
    start: str = "pass"


def read_table(module: str, path: Path) -> Floats:
    library = importlib.import_module(module)
    if module == "numpy":
        return np.loadtxt(path, np.float32, delimiter=",", skiprows=1)
    if module == "pandas":
        return np.asarray(library.read_csv(path, dtype=np.float32))
    return np.array([column.to_numpy() for column in library.read_csv(path)], np.float32).T


def fit_with_torch(table: Floats) -> Any:
    import torch

    rows = torch.from_numpy(table).cuda()
    labels, low = rows[:, -1].clone(), rows.amin(0)
    rows = (rows - low) / (rows.amax(0) - low)
    rows[:, -1] = 1
    weights = torch.zeros(rows.shape[1], device="cuda")
    for _ in range(ITERATIONS):
        weights.addmv_(rows.T, torch.mv(rows, weights).sigmoid_().sub_(labels), alpha=-RATE / len(labels))
    return weights.tolist()


def fit_with_numpy(table: Floats) -> Any:
    return numpy_descent(scaled(table[:, :-1]), table[:, -1].copy())()


def logreg_job(folder: Path, options: argparse.Namespace, rows: str, form: str) -> Job:
    random = np.random.default_rng(1)
    x = 10 * random.random((DISTINCT_ROWS, FEATURES))
    y = (x - 5) @ random.standard_normal(FEATURES) / 5 > random.logistic(size=DISTINCT_ROWS)
    line = f"{form}," * FEATURES + "%d\n"
    block = "".join(line % (*values, label) for values, label in zip(x.tolist(), y)).encode()
    path = folder / "table.csv"
    with path.open("wb") as stream:
        stream.write("".join(f"x{column}," for column in range(FEATURES)).encode() + b"label\n")
        stream.writelines([block] * (int(rows) // DISTINCT_ROWS))
    fit = fit_with_torch if options.torch else fit_with_numpy
    fit(np.column_stack([x, y]).astype(np.float32))

    def peer(module: str) -> Callable[[], Any]:
        return lambda: fit(read_table(module, path))

    words = ["logreg", str(path), "--batch", "all", "--rate", str(RATE), "--iterations", str(ITERATIONS)]
    start = "import torch; torch.zeros(1).cuda()" if options.torch else "import numpy"
    return Job(words, path, {module: peer(module) for module in options.readers.split(",")}, start)


def apriori_job(folder: Path, _: argparse.Namespace, source: str, support: str, copies: str) -> Job:
    path = folder / "baskets.dat"
    with lzma.open(source) if source.endswith(".xz") else open(source, "rb") as stream:
        path.write_bytes(stream.read() * int(copies))

    def peer(miner: str) -> Callable[[], Any]:
        def mine() -> Any:
            rows = [list(map(int, line.split())) for line in path.read_bytes().splitlines()]
            return getattr(importlib.import_module("fim"), miner)(rows, supp=float(support.rstrip("%")))

        return mine

    words = ["apriori", str(path), "--min-support", support, "--output", str(folder / "ours.csv")]
    return Job(words, path, {f"fim {miner}": peer(miner) for miner in ["eclat", "fpgrowth"]})


def spgemm_job(folder: Path, _: argparse.Namespace, source: str) -> Job:
    import scipy.io
    import scipy.sparse

    path = folder / "A.mtx"
    if source.isdigit():
        side = int(source)
        offsets = [sign * step for step in (1, side, side**2) for sign in (-1, 1)] + [0]
        values = np.random.default_rng(1).standard_normal((len(offsets), side**3))
        scipy.io.mmwrite(
            path, scipy.sparse.dia_array((values, offsets), shape=(side**3,) * 2), symmetry="general"
        )
    else:
        with lzma.open(source) if source.endswith(".xz") else open(source, "rb") as stream:
            path.write_bytes(stream.read())

    def square() -> None:
        matrix = scipy.io.mmread(path, spmatrix=False).tocsr()
        scipy.io.mmwrite(folder / "theirs.mtx", matrix @ matrix, symmetry="general")

    words = ["spgemm", str(path), "--output", str(folder / "ours.mtx")]
    return Job(words, path, {"scipy": square}, "import scipy.io, scipy.sparse")


def swarm_job(_folder: Path, _options: argparse.Namespace, function: str) -> Job:
    return Job(["swarm", function, "--dimensions", "50"])


JOBS: dict[str, Callable[..., Job]] = {
    "logreg": logreg_job,
    "apriori": apriori_job,
    "spgemm": spgemm_job,
    "swarm": swarm_job,
}


def remove_outputs(folder: Path) -> None:
    for path in [*folder.glob("ours.*"), *folder.glob("theirs.*")]:
        path.unlink()


def run_ours(program: str, job: Job, folder: Path) -> tuple[float, float, float]:
    """The whole command's ms, the device's ms, and the peak MiB."""
    remove_outputs(folder)
    caches = {name: str(folder / name) for name in ["XDG_CACHE_HOME", "CUDA_CACHE_PATH"]}
    command = [program, "run", *job.words, "--json", "--db", str(folder / "none.db")]
    output = subprocess.check_output(
        [sys.executable, "-S", "-c", LAUNCHER, *command], env=os.environ | caches
    )
    result, usage = output.rstrip().rsplit(b"\n", 1)
    whole_ms, peak = map(float, usage.split())
    return whole_ms, json.loads(result)["time_ms"], peak


def time_peers(job: Job, folder: Path, options: argparse.Namespace) -> str:
    times = {}
    for name, action in job.peers.items():
        module = name.split()[0]
        if importlib.util.find_spec(module.split(".")[0]):
            importlib.import_module(module)
            samples = []
            for _ in range(options.peer_repeats):
                remove_outputs(folder)
                samples.append(median_ms(action, 1))
            times[name] = statistics.median(samples)
    text = ", ".join(f"{name} {ms:,.0f}" for name, ms in sorted(times.items(), key=lambda item: item[1]))
    if times and options.start:
        text += (
            f"; start {median_ms(lambda: subprocess.check_call([sys.executable, '-c', job.start]), 1):,.0f}"
        )
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("jobs", nargs="+")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--peer-repeats", type=int, default=3)
    parser.add_argument("--readers", default="polars,pyarrow.csv,pandas,numpy")
    parser.add_argument("--torch", action="store_true")
    parser.add_argument("--start", action="store_true", help="also time a new Python's start and imports")
    options = parser.parse_args()
    print("| Job | Input, MB | First, ms | Repeated, ms | On the device, ms | Peak, MiB | Peers, ms |")
    for text in options.jobs:
        name, *arguments = text.split(":")
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            job = JOBS[name](folder, options, *arguments)
            first_ms = run_ours(options.program, job, folder)[0]
            runs = sorted(run_ours(options.program, job, folder) for _ in range(options.repeats))
            whole_ms, device_ms, peak = runs[len(runs) // 2]
            size = job.path.stat().st_size / 1e6 if job.path else 0
            print(
                f"| {text} | {size:.1f} | {first_ms:,.0f} | {whole_ms:,.0f} | {device_ms:.1f} | {peak:,.0f} | ",
                end="",
                flush=True,
            )
            print(time_peers(job, folder, options) if options.peer_repeats else "", "|", flush=True)


if __name__ == "__main__":
    main()
