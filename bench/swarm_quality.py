#!/usr/bin/env python3
"""Compares the values that the swarm's methods reach with equal evaluations, over many seeds.

    bench/swarm_quality.py build/swarmtune sso      # is parallel SSO worse than serial SSO?
    bench/swarm_quality.py build/swarmtune descent  # is G-SOA better than multi-start descent?

Each p is that of a one-sided Mann-Whitney test of the question. Multi-start descent is G-SOA without Search
and ea-mutation: a particle that has stalled starts anew at a random point. A gradient counts as one evaluation
on both sides. Needs NumPy and SciPy.
"""

import argparse
import json
import subprocess
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import mannwhitneyu

FIRST_STEP, STALL_LIMIT = 0.01, 5
Floats = NDArray[np.float64]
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


MULTIMODAL = {
    "rastrigin": (rastrigin, 5.12),
    "ackley": (ackley, 32.768),
    "griewank": (griewank, 600),
    "schwefel-2.26": (schwefel, 500),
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


def run(options: argparse.Namespace, function: str, method: str, seed: int) -> dict[str, Any]:
    command = [options.program, "run", "swarm", function, "--method", method, "--seed", str(seed), "--json"]
    for name in ("dimensions", "particles", "generations", "probabilities"):
        command += [f"--{name}", str(getattr(options, name))] if getattr(options, name) else []
    output = subprocess.run([*command, "--precision", "fp64"], check=True, stdout=subprocess.PIPE).stdout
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("rival", choices=("sso", "descent"))
    parser.add_argument("functions", nargs="*")
    for name, default in {
        "dimensions": 50,
        "particles": 100,
        "generations": 1000,
        "seeds": 30,
        "first_seed": 0,
    }.items():
        parser.add_argument("--" + name.replace("_", "-"), type=int, default=default)
    parser.add_argument("--probabilities", help="for both kinds of SSO")
    options = parser.parse_args()
    for name in options.functions or (FUNCTIONS if options.rival == "sso" else MULTIMODAL):
        compare(options, name)


if __name__ == "__main__":
    main()
