#!/usr/bin/env python3
"""Times `swarmtune run logreg` against the same full-batch steps elsewhere, and checks that the weights agree.

    bench/logreg.py build/swarmtune 10000 30000 50000 --peers serial,numpy
    bench/logreg.py build/swarmtune 10000 100000 4000000 --peers torch
    bench/logreg.py build/swarmtune 100000 1000000 --peers sklearn --classes 5 --l2 1 --balanced

With `sklearn` both sides go for the least loss instead. Each of scikit-learn's solvers is timed for the fewest
iterations that bring it within 1e-4 of swarmtune's loss, and the best loss of all must agree to that. swarmtune
is timed to that loss too, and until it has confirmed the minimum; the ratios are to each. --source draws the rows
from a CSV file of numbers whose last column is the class, from 0.

The data is random, in single precision. Descent is timed with the rows scaled and in the memory that it runs
from. swarmtune also computes each iteration's loss and MSE, which the peers are spared. Needs NumPy; `serial` needs cc, and
`torch` PyTorch with CUDA. runs.py times the whole command.
"""

import argparse
import ctypes
import json
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ITERATIONS = 150
RATE = 0.03
LOSS_GAP = 1e-4
MOST_PEER_ITERATIONS = 100
Floats = NDArray[np.float32]
Descent = Callable[[], Any]  # gives the weights, then the bias, as anything with tolist()


def write_table(path: Path, rows: int, features: int, classes: int = 2) -> tuple[Floats, Floats]:
    """Writes numbers such as 3.14 and a noisy label, and gives the numbers and the labels."""
    random = np.random.default_rng(1)
    hundredths = random.integers(1000, size=(rows, features), dtype=np.int16)
    x = hundredths.astype(np.float32)
    y = (x - 500) @ random.standard_normal(features, dtype=np.float32) / 500 > random.logistic(size=rows)
    if classes > 2:
        scores = (x - 500) @ random.standard_normal((features, classes), dtype=np.float32) / 500
        y = (scores + random.gumbel(size=scores.shape)).argmax(axis=1)
    labels = np.array([b"%2d\n" % label for label in range(classes)])[y.astype(int)]
    cells = np.array([b"%.2f," % (number / 100) for number in range(1000)])[hundredths].view(np.uint8)
    with path.open("wb") as stream:
        stream.write("".join(f"x{column}," for column in range(features)).encode() + b"label\n")
        np.hstack([cells, labels[:, None].view(np.uint8)]).tofile(stream)
    return x, y.astype(np.float32)


def draw_table(path: Path, rows: int, source: Path) -> tuple[Any, Any]:
    """Draws rows from a file, each number with a noise of 5%, and gives them in hundredths, and the labels."""
    random = np.random.default_rng(1)
    table = random.choice(np.loadtxt(source, delimiter=",", skiprows=1), rows)
    table[:, :-1] = (table[:, :-1] * random.normal(1, 0.05, table[:, :-1].shape)).round(2)
    names = "".join(f"x{column}," for column in range(table.shape[1] - 1)) + "label"
    np.savetxt(path, table, "%.12g", ",", header=names, comments="")
    return 100 * table[:, :-1], table[:, -1]


def scaled(x: Floats) -> Floats:
    low = x.min(axis=0)
    result: Floats = (x - low) / (x.max(axis=0) - low)
    return result


def serial_descent(x: Floats, y: Floats) -> Descent:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(__file__).with_name("logreg_serial.c")
        subprocess.run(
            ["cc", "-O2", "-shared", "-fPIC", source, "-o", f"{folder}/serial.so", "-lm"], check=True
        )
        library = ctypes.CDLL(f"{folder}/serial.so")

    def descend() -> Floats:
        weights = np.zeros(x.shape[1] + 1, np.float32)
        library.descend(x.ctypes, y.ctypes, *x.shape, ITERATIONS, ctypes.c_float(RATE), weights.ctypes)
        return weights

    return descend


def numpy_descent(x: Floats, y: Floats) -> Descent:
    columns = np.ascontiguousarray(np.vstack([x.T, np.ones_like(y)]))  # the quicker of the two layouts

    def descend() -> Floats:
        weights = np.zeros(len(columns), np.float32)
        for _ in range(ITERATIONS):
            weights -= RATE / len(y) * (columns @ (1 / (1 + np.exp(-weights @ columns)) - y))
        return weights

    return descend


def torch_descent(x: Floats, y: Floats) -> Descent:
    import torch

    labels = torch.from_numpy(y).cuda()
    rows = torch.cat([torch.from_numpy(x).cuda(), torch.ones_like(labels)[:, None]], dim=1)
    weights = torch.zeros(rows.shape[1], device="cuda")

    def capture(matrix: Any) -> Descent:
        def step() -> None:
            weights.addmv_(matrix.T, torch.mv(matrix, weights).sigmoid_().sub_(labels), alpha=-RATE / len(y))

        step()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            weights.zero_()
            for _ in range(ITERATIONS):
                step()

        def descend() -> Any:
            graph.replay()
            torch.cuda.synchronize()
            return weights, matrix  # the graph needs the matrix to live

        return lambda: descend()[0]

    return min(map(capture, [rows, rows.T.contiguous().T]), key=lambda descent: median_ms(descent, 3))


PEERS = {"serial": serial_descent, "numpy": numpy_descent, "torch": torch_descent}


def median_ms(action: Callable[[], Any], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times)


def copy_bandwidth() -> float:
    """Bytes read and written in a second."""
    import torch

    source = torch.zeros(1 << 28, device="cuda")
    target = torch.empty_like(source)

    def copy() -> None:
        for _ in range(10):
            target.copy_(source)
        torch.cuda.synchronize()

    return 20 * float(source.nbytes) / median_ms(copy, 5) * 1e3


def run_ours(program: str, path: Path, *options: str) -> dict[str, Any]:
    command = [program, "run", "logreg", str(path), "--label", "label", "--json", *options]
    result: dict[str, Any] = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return result


def compare(options: argparse.Namespace, path: Path, x: Floats, y: Floats, bandwidth: float | None) -> None:
    extra = ["--config", options.config] if options.config else []
    extra += ["--batch", "all", "--rate", str(RATE), "--iterations", str(ITERATIONS)]
    ours = run_ours(options.program, path, "--repeat", str(options.repeats), *extra)
    time.sleep(0.2)
    print(f"{len(y)} x {x.shape[1]} on {ours['device']}: swarmtune {ours['time_ms']:.3f} ms", end="")
    if bandwidth:
        share = ITERATIONS * (x.nbytes + len(y)) / ours["time_ms"] * 1e3 / bandwidth
        print(f", {share:.0%} of copy bandwidth ({bandwidth / 1e9:.0f} GB/s)", end="")
    for name in options.peers.split(","):
        descend = PEERS[name](scaled(x), y)
        if not np.allclose(descend().tolist(), [*ours["weights"], ours["bias"]], rtol=1e-3, atol=1e-4):
            sys.exit(f"\n{name} finds other weights")
        ms = median_ms(descend, options.repeats)
        print(f"; {name} {ms:.3f} ms ({ms / ours['time_ms']:.2f}x)", end="", flush=True)
    print(flush=True)


def compare_least_loss(options: argparse.Namespace, path: Path, x: Floats, y: Floats) -> None:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import log_loss
    from sklearn.utils.class_weight import compute_sample_weight

    warnings.simplefilter("ignore", ConvergenceWarning)
    warnings.simplefilter("ignore", FutureWarning)
    extra = ["--l2", str(options.l2), *(["--config", options.config] if options.config else [])]
    extra += ["--class-weights", "balanced"] if options.balanced else []
    ours = run_ours(options.program, path, "--repeat", str(options.repeats), *extra)
    near_ms = next(step["time_ms"] for step in ours["history"] if step["log_loss"] - ours["loss"] <= LOSS_GAP)
    print(
        f"{len(y)} x {x.shape[1]} on {ours['device']}: swarmtune {near_ms:.1f} and {ours['time_ms']:.1f} ms",
        end="",
    )
    x = (x - x.mean(axis=0)) / 100  # the file's units; centring changes only the bias, and helps the peer
    balance = "balanced" if options.balanced else None

    def fit(solver: str, iterations: int) -> Any:
        strength = 1 / options.l2 if options.l2 else np.inf
        model = LogisticRegression(
            C=strength, class_weight=balance, solver=solver, tol=1e-7, max_iter=iterations
        )
        return model.fit(x, y)

    def gap(model: Any) -> float:
        loss = log_loss(
            y, model.predict_proba(x.astype(float)), sample_weight=compute_sample_weight(balance, y)
        )
        return float(loss + options.l2 * float((model.coef_**2).sum()) / 2 / len(y) - ours["loss"])

    gaps = []
    for solver in ("lbfgs", "newton-cholesky"):
        model = fit(solver, MOST_PEER_ITERATIONS)
        gaps.append(gap(model))
        apart = np.linalg.norm(model.coef_ - ours["coefficients"]) / np.linalg.norm(model.coef_)
        print(f"; {solver} ends {gaps[-1]:+.0e}, coefficients {apart:.0e} apart", end="")
        if gaps[-1] <= LOSS_GAP:
            fits = [partial(fit, solver, count) for count in range(1, model.n_iter_.max() + 1)]
            fewest = fits[bisect_left(fits, True, key=lambda some: gap(some()) <= LOSS_GAP)]
            ms = median_ms(fewest, options.repeats)
            print(f", {ms:.1f} ms ({ms / near_ms:.1f}x and {ms / ours['time_ms']:.1f}x)", end="", flush=True)
    print()
    if abs(min(gaps)) > LOSS_GAP:
        sys.exit("the least losses differ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("rows", type=int, nargs="+")
    parser.add_argument("--features", type=int, default=21)
    parser.add_argument("--peers", default="serial,numpy", help=", ".join(PEERS) + "; or sklearn alone")
    parser.add_argument("--classes", type=int, default=2, help="with sklearn")
    parser.add_argument("--l2", type=float, default=0, help="with sklearn")
    parser.add_argument("--balanced", action="store_true", help="with sklearn")
    parser.add_argument("--source", type=Path, help="compare with sklearn on rows drawn from this file")
    parser.add_argument("--config", help="swarmtune's parameters, instead of the stored or default ones")
    parser.add_argument("--repeats", type=int, default=9)
    options = parser.parse_args()
    bandwidth = copy_bandwidth() if "torch" in options.peers else None
    with tempfile.TemporaryDirectory() as folder:
        for rows in options.rows:
            path = Path(folder, "table.csv")
            if options.source:
                compare_least_loss(options, path, *draw_table(path, rows, options.source))
            elif options.peers == "sklearn":
                compare_least_loss(options, path, *write_table(path, rows, options.features, options.classes))
            else:
                compare(options, path, *write_table(path, rows, options.features), bandwidth)


if __name__ == "__main__":
    main()
