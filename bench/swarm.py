#!/usr/bin/env python3
"""Times `swarmtune run swarm` against the same method compiled by JAX, and against the serial reference.

    bench/swarm.py build/swarmtune 100x50x1000 4096x128x1000 65536x512x100
    bench/swarm.py build/swarmtune 100x50x1000 --method gsoa --function rosenbrock

A size is particles x dimensions x generations, in single precision. JAX compiles the whole run as one loop; its
compilation is left out, as is swarmtune's. The generators differ, so the values agree only in size. The serial
reference runs as many particles as take a fraction of a second, and its time is scaled up. "Whole" is
swarmtune's whole command with cached kernels, against JAX's compilation and one run.
"""

import argparse
import json
import statistics
import subprocess
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

FIRST_STEP, NOISE, SEARCH_POINTS, STALL_LIMIT = 0.01, 0.1, 4, 5
SERIAL_VARIABLES = 3_000_000
Array = Any


class Swarm(NamedTuple):
    x: Array
    value: Array
    best: Array
    best_value: Array
    step: Array
    stalls: Array


class Function(NamedTuple):
    value: Callable[[Array], Array]
    bound: float


def rosenbrock(x: Array) -> Array:
    return jnp.sum(100 * (x[..., 1:] - x[..., :-1] ** 2) ** 2 + (1 - x[..., :-1]) ** 2, axis=-1)


def griewank(x: Array) -> Array:
    roots = jnp.sqrt(jnp.arange(1, x.shape[-1] + 1))
    return 1 + jnp.sum(x * x, axis=-1) / 4000 - jnp.prod(jnp.cos(x / roots), axis=-1)


FUNCTIONS = {
    "rastrigin": Function(lambda x: jnp.sum(x * x + 10 - 10 * jnp.cos(2 * jnp.pi * x), axis=-1), 5.12),
    "sphere": Function(lambda x: jnp.sum(x * x, axis=-1), 5.12),
    "rosenbrock": Function(rosenbrock, 2.048),
    "griewank": Function(griewank, 600),
    "schwefel-1.2": Function(lambda x: jnp.sum(jnp.cumsum(x, axis=-1) ** 2, axis=-1), 65.536),
}


def move_psso(function: Function, swarm: Swarm, leader: Array, key: Array) -> Swarm:
    evaluate, bound = function
    redraw = min(1 / len(leader), 0.5)
    kept = 1 - redraw
    draw = jax.random.uniform(key, swarm.x.shape)
    x = jnp.where(draw < 0.3 * kept, leader, jnp.where(draw < 0.95 * kept, swarm.best, swarm.x))
    x = jnp.where(draw < kept, x, (draw - kept) * (2 * bound / redraw) - bound)
    return swarm._replace(x=x, value=evaluate(x))


def mutated(best: Array, bound: float, key: Array) -> Array:
    """Changes two variables of each row, as many as swarmtune does on average."""
    shares = jax.random.uniform(key, (4, len(best), 2), minval=1e-7)
    rows, columns = jnp.arange(len(best))[:, None], (shares[0] * best.shape[1]).astype(int)
    noise = jnp.sqrt(-2 * jnp.log(shares[1])) * jnp.cos(2 * jnp.pi * shares[2])
    x = jnp.where(
        shares[3] < 0.5, (2 * shares[1] - 1) * bound, best[rows, columns] + 2 * bound * NOISE * noise
    )
    return best.at[rows, columns].set(jnp.clip(x, -bound, bound))


def move_gsoa(function: Function, swarm: Swarm, leader: Array, key: Array) -> Swarm:
    evaluate, bound = function
    blend_key, mutation_key = jax.random.split(key)
    slope = jax.vmap(jax.grad(evaluate))(swarm.x)
    downhill = -2 * bound * slope / jnp.maximum(jnp.linalg.norm(slope, axis=1, keepdims=True), 1e-30)
    distance = jnp.linalg.norm(leader - swarm.x, axis=1) / (2 * bound)
    blend, scales = jax.random.uniform(blend_key, distance.shape), 0.25 ** jnp.arange(SEARCH_POINTS)[:, None]
    lengths = jnp.vstack([swarm.step, scales * blend * jnp.where(distance > 0, distance, FIRST_STEP)])
    onwards = jnp.vstack([0 * blend, scales * (1 - blend)])

    def point(length: Array, onward: Array) -> Array:
        x = swarm.x + onward[..., None] * (leader - swarm.x) + length[..., None] * downhill
        return jnp.clip(x, -bound, bound)

    values, each = evaluate(point(lengths, onwards)), jnp.arange(len(blend))
    descended = values[0] < swarm.value
    winner = jnp.where(descended, 0, jnp.argmin(values, axis=0))
    gained = values[winner, each] < swarm.value
    x = jnp.where(gained[:, None], point(lengths[winner, each], onwards[winner, each]), swarm.x)
    stalls = jnp.where(gained, 0, swarm.stalls + 1)
    restarts = stalls >= STALL_LIMIT
    x = jnp.where(restarts[:, None], mutated(swarm.best, bound, mutation_key), x)
    step = jnp.where(restarts, FIRST_STEP, jnp.minimum(swarm.step * jnp.where(descended, 1.2, 0.5), 1))
    return swarm._replace(x=x, value=evaluate(x), step=step, stalls=jnp.where(restarts, 0, stalls))


def minimise(
    key: Array, function: Function, method: str, particles: int, dimensions: int, generations: int
) -> Array:
    evaluate, bound = function
    move = move_gsoa if method == "gsoa" else move_psso

    def generation(number: Array, swarm: Swarm) -> Swarm:
        swarm = move(
            function, swarm, swarm.best[jnp.argmin(swarm.best_value)], jax.random.fold_in(key, number)
        )
        best = jnp.where((swarm.value < swarm.best_value)[:, None], swarm.x, swarm.best)
        return swarm._replace(best=best, best_value=jnp.minimum(swarm.value, swarm.best_value))

    x = jax.random.uniform(key, (particles, dimensions), minval=-bound, maxval=bound)
    value = evaluate(x)
    start = Swarm(x, value, x, value, jnp.full(particles, FIRST_STEP), jnp.zeros(particles, int))
    return jnp.min(jax.lax.fori_loop(0, generations, generation, start).best_value)


def run_jax(options: argparse.Namespace, size: list[int]) -> tuple[float, float, float]:
    """The value, the time of a run, and the time of the first run with its compilation."""
    compiled, key, times = jax.jit(minimise, static_argnums=(1, 2, 3, 4, 5)), jax.random.key(0), []
    for _ in range(1 + options.repeats):
        start = time.perf_counter()
        value = float(compiled(key, FUNCTIONS[options.function], options.method, *size))
        times.append(1e3 * (time.perf_counter() - start))
    return value, statistics.median(times[1:]), times[0]


def run_ours(options: argparse.Namespace, size: list[int], *more: str) -> dict[str, Any]:
    command = [options.program, "run", "swarm", options.function, "--method", options.method, "--json", *more]
    for name, count in zip(("particles", "dimensions", "generations"), size, strict=True):
        command += [f"--{name}", str(count)]
    start = time.perf_counter()
    result: dict[str, Any] = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    result["whole_ms"] = 1e3 * (time.perf_counter() - start)
    return result


def time_serial(options: argparse.Namespace, size: list[int]) -> float:
    few = min(size[0], max(1, SERIAL_VARIABLES // (size[1] * size[2])))
    return float(run_ours(options, [few, *size[1:]], "--serial")["time_ms"] * size[0] / few)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("sizes", nargs="+", type=lambda text: [int(part) for part in text.split("x")])
    parser.add_argument("--method", choices=("psso", "gsoa"), default="psso")
    parser.add_argument("--function", choices=FUNCTIONS, default="rastrigin")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    for size in options.sizes:
        ours = run_ours(options, size, "--repeat", str(options.repeats))
        whole_ms = run_ours(options, size)["whole_ms"]
        value, ms, first_ms = run_jax(options, size)
        serial_ms = time_serial(options, size)
        print(
            f"{options.function} {options.method} {size} on {ours['device']}: swarmtune {ours['time_ms']:.2f} ms to"
            f" {ours['value']:.4g}; JAX {jax.__version__} {ms:.2f} ms to {value:.4g}"
            f" ({ms / ours['time_ms']:.2f}x); serial {serial_ms:.0f} ms ({serial_ms / ours['time_ms']:.0f}x);"
            f" whole {whole_ms:.0f} ms against {first_ms:.0f} ms",
            flush=True,
        )


if __name__ == "__main__":
    main()
