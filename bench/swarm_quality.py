#!/usr/bin/env python3
"""Compares the values that the swarm's methods reach with equal evaluations, over many seeds.

    bench/swarm_quality.py build/swarmtune sso      # is parallel SSO worse than serial SSO?
    bench/swarm_quality.py build/swarmtune descent  # is G-SOA better than multi-start descent?
    bench/swarm_quality.py build/swarmtune time --particles 256 --seeds 5  # value against wall time

Each p is that of a one-sided Mann-Whitney test of the question. Multi-start descent is G-SOA without Search
and ea-mutation: a particle that has stalled starts anew at a random point. A gradient counts as one evaluation
on both sides. Needs NumPy, SciPy and cma.

`time` gives the median of the best value within each limit of wall time, for G-SOA, SciPy's L-BFGS-B with random
restarts, its differential evolution, and CMA-ES with restarts. The peers evaluate with NumPy, a
population at once. G-SOA runs with 1, 3, 10, ... generations, and counts their time and the refinement's.
"""

import argparse
import json
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import cma
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import differential_evolution, minimize
from scipy.stats import mannwhitneyu

FIRST_STEP, STALL_LIMIT = 0.01, 5
LIMITS_MS = (3, 10, 30, 100, 300, 1000, 3000)
Floats = NDArray[np.float64]
Trace = list[tuple[float, float]]  # ms, and a value reached by then
Function = Callable[[Floats], tuple[Floats, Floats]]  # each row's value and gradient


def rastrigin(x: Floats) -> tuple[Floats, Floats]:
    angle = 2 * np.pi * x
    return (x * x + 10 - 10 * np.cos(angle)).sum(1), 2 * x + 20 * np.pi * np.sin(angle)


def ackley(x: Floats) -> tuple[Floats, Floats]:
    radius = np.sqrt((x * x).mean(1, keepdims=True))
    bowl, waves = np.exp(-0.2 * radius), np.exp(np.cos(2 * np.pi * x).mean(1, keepdims=True))
    slope = (4 * bowl * x / radius + 2 * np.pi * waves * np.sin(2 * np.pi * x)) / x.shape[1]
    return (20 + np.e - 20 * bowl - waves)[:, 0], slope


def griewank(x: Floats) -> tuple[Floats, Floats]:
    roots = np.sqrt(np.arange(1, x.shape[1] + 1))
    product = np.cos(x / roots).prod(1)
    return 1 - product + (x * x).sum(1) / 4000, x / 2000 + product[:, None] * np.tan(x / roots) / roots


def schwefel(x: Floats) -> tuple[Floats, Floats]:
    root = np.sqrt(abs(x))
    sine = np.sin(root)
    return (418.9828872724338 - x * sine).sum(1), -sine - root / 2 * np.cos(root)


def rosenbrock(x: Floats) -> tuple[Floats, Floats]:
    valley, rest, slope = x[:, 1:] - x[:, :-1] ** 2, 1 - x[:, :-1], np.zeros_like(x)
    slope[:, 1:] = 200 * valley
    slope[:, :-1] -= 400 * x[:, :-1] * valley + 2 * rest
    return (100 * valley**2 + rest**2).sum(1), slope


def powell(x: Floats) -> tuple[Floats, Floats]:
    used, slope = x.shape[1] // 4 * 4, np.zeros_like(x)
    a, b, c, d = (x[:, place:used:4] for place in range(4))
    p, q, r, s = a + 10 * b, c - d, b - 2 * c, a - d
    r3, s3 = r * r * r, s * s * s
    parts = [2 * p + 40 * s3, 20 * p + 4 * r3, 10 * q - 8 * r3, -10 * q - 40 * s3]
    slope[:, :used] = np.stack(parts, axis=2).reshape(len(x), used)
    return (p * p + 5 * q * q + r * r3 + 10 * s * s3).sum(1), slope


MULTIMODAL = {
    "rastrigin": (rastrigin, 5.12),
    "ackley": (ackley, 32.768),
    "griewank": (griewank, 600),
    "schwefel-2.26": (schwefel, 500),
}
BOUNDED: dict[str, tuple[Function, float, float]] = {
    "rosenbrock": (rosenbrock, -2.048, 2.048),
    "powell": (powell, -4, 5),
    **{name: (function, -bound, bound) for name, (function, bound) in MULTIMODAL.items()},
}
FUNCTIONS = ["sphere", "hyper-ellipsoid", "schwefel-1.2", "rosenbrock", "powell", *MULTIMODAL]


def multi_start(
    function: Function, bound: float, shape: tuple[int, int], evaluations: int, seed: int
) -> float:
    random = np.random.default_rng(seed)
    x, slope, value = np.zeros(shape), np.zeros(shape), np.zeros(shape[0])
    step, stalls, best = np.zeros(shape[0]), np.full(shape[0], STALL_LIMIT), np.inf
    while evaluations > 0:
        if (new := stalls >= STALL_LIMIT).any():
            x[new] = random.uniform(-bound, bound, x[new].shape)
            value[new], slope[new] = function(x[new])
            step[new], stalls[new] = FIRST_STEP, 0
        scale = 2 * bound * step / np.maximum(np.linalg.norm(slope, axis=1), 1e-300)
        trial = np.clip(x - scale[:, None] * slope, -bound, bound)
        trial_value, trial_slope = function(trial)
        gained = trial_value < value
        x[gained], value[gained], slope[gained] = trial[gained], trial_value[gained], trial_slope[gained]
        step, stalls = np.minimum(step * np.where(gained, 1.2, 0.5), 1), np.where(gained, 0, stalls + 1)
        evaluations -= 2 * len(x) + int(new.sum())
        best = min(best, value.min())
    return float(best)


def run(options: argparse.Namespace, function: str, method: str, seed: int, *extra: str) -> dict[str, Any]:
    command = [options.program, "run", "swarm", function, "--method", method, "--seed", str(seed), "--json"]
    for name in ("dimensions", "particles", "generations", "probabilities"):
        command += [f"--{name}", str(getattr(options, name))] if getattr(options, name) else []
    output = subprocess.run(
        [*command, *extra, "--precision", "fp64"], check=True, stdout=subprocess.PIPE
    ).stdout
    result: dict[str, Any] = json.loads(output)
    return result


def compare(options: argparse.Namespace, name: str) -> None:
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    ours = [run(options, name, "psso" if options.rival == "sso" else "gsoa", seed) for seed in seeds]
    if options.rival == "sso":  # other seeds, since the test takes the samples to be independent
        theirs = [run(options, name, "sso", seed + options.seeds)["value"] for seed in seeds]
    else:
        shape = options.particles, options.dimensions
        theirs = [
            multi_start(*MULTIMODAL[name], shape, r["evaluations"], s)
            for r, s in zip(ours, seeds, strict=True)
        ]
    values = [result["value"] for result in ours]
    p = mannwhitneyu(values, theirs, alternative="greater" if options.rival == "sso" else "less").pvalue
    print(
        f"{name:16} median {np.median(values):10.3g}, {options.rival} {np.median(theirs):10.3g}, p = {p:.2g}",
        flush=True,
    )


def by_l_bfgs_b(function: Function, bounds: Floats, random: np.random.Generator) -> None:
    def one(x: Floats) -> tuple[float, Floats]:
        values, slopes = function(x[None])
        return float(values[0]), slopes[0]

    minimize(one, random.uniform(*bounds), jac=True, bounds=bounds.T, options={"ftol": 1e-15, "gtol": 1e-12})


def by_evolution(function: Function, bounds: Floats, random: np.random.Generator) -> None:
    differential_evolution(
        lambda x: function(x.T)[0], bounds.T, rng=random, vectorized=True, updating="deferred", polish=False
    )


def by_cma(function: Function, bounds: Floats, random: np.random.Generator) -> None:
    settings = {"bounds": bounds.tolist(), "seed": int(random.integers(1, 1 << 30)), "verbose": -9}
    search = cma.CMAEvolutionStrategy(random.uniform(*bounds), 0.25 * np.ptp(bounds), settings)
    while not search.stop():
        points = search.ask()
        search.tell(points, function(np.array(points))[0].tolist())


PEERS = {"L-BFGS-B": by_l_bfgs_b, "evolution": by_evolution, "CMA-ES": by_cma}


def trace_peer(options: argparse.Namespace, name: str, peer: str, seed: int) -> Trace:
    function, *ends = BOUNDED[name]
    bounds, random = np.outer(ends, np.ones(options.dimensions)), np.random.default_rng(seed)
    trace: Trace = []
    start = time.perf_counter()

    def traced(x: Floats) -> tuple[Floats, Floats]:
        values, slopes = function(x)
        trace.append((1e3 * (time.perf_counter() - start), values.min()))
        if trace[-1][0] > options.most_ms:
            raise TimeoutError
        return values, slopes

    with suppress(TimeoutError):
        while True:
            PEERS[peer](traced, bounds, random)
    return trace


def trace_ours(options: argparse.Namespace, name: str, seed: int) -> Trace:
    trace: Trace = []
    for generations in (1, 3, 10, 30, 100, 300, 1000, 3000):
        shorter = argparse.Namespace(**vars(options) | {"generations": generations})
        result = run(shorter, name, "gsoa", seed, "--refinement", "1000")
        trace.append((result["time_ms"] + result["refinement_ms"], result["value"]))
        if trace[-1][0] > options.most_ms:
            break
    return trace


def compare_times(options: argparse.Namespace, name: str) -> None:
    limits = [limit for limit in LIMITS_MS if limit <= options.most_ms]
    print(f"{name:16}" + "".join(f"{limit:7} ms" for limit in limits))
    for method in ["G-SOA", *PEERS]:
        traces = [
            trace_peer(options, name, method, seed) if method in PEERS else trace_ours(options, name, seed)
            for seed in range(options.first_seed, options.first_seed + options.seeds)
        ]
        bests = [
            [min((v for ms, v in trace if ms <= limit), default=np.inf) for limit in limits]
            for trace in traces
        ]
        print(f"  {method:14}" + "".join(f"{value:10.2g}" for value in np.median(bests, axis=0)), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("rival", choices=("sso", "descent", "time"))
    parser.add_argument("functions", nargs="*")
    for name, default in {
        "dimensions": 50,
        "particles": 100,
        "generations": 1000,
        "seeds": 30,
        "first_seed": 0,
        "most_ms": 3000,
    }.items():
        parser.add_argument("--" + name.replace("_", "-"), type=int, default=default)
    parser.add_argument("--probabilities", help="for both kinds of SSO")
    options = parser.parse_args()
    usual: dict[str, list[str]] = {"sso": FUNCTIONS, "descent": [*MULTIMODAL], "time": [*BOUNDED]}
    for name in options.functions or usual[options.rival]:
        (compare_times if options.rival == "time" else compare)(options, name)


if __name__ == "__main__":
    main()
