#!/usr/bin/env python3
"""Times `swarmtune run swarm` against the same method compiled by JAX, and against the serial reference.

    bench/swarm.py build/swarmtune 100x50x1000 4096x128x1000 65536x512x100
    bench/swarm.py build/swarmtune 100x50x1000 --method gsoa

A size is particles x dimensions x generations, of Rastrigin's function in single precision. JAX compiles the
whole run as one loop; its compilation is left out, as is swarmtune's. The generators differ, so the values
agree only in size. The serial reference runs as many generations as take about half a second, and its time is
scaled up. "Whole" is swarmtune's whole command with cached kernels, against JAX's compilation and one run.
"""

import argparse
import json
import statistics
import subprocess
import time
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

BOUND = 5.12
FIRST_STEP, NOISE, SEARCH_POINTS, STALL_LIMIT = 0.01, 0.1, 4, 5
SERIAL_VARIABLES = 30_000_000
Array = Any


class Swarm(NamedTuple):
    x: Array
    value: Array
    best: Array
    best_value: Array
    step: Array
    stalls: Array


def rastrigin(x: Array) -> Array:
    return jnp.sum(x * x + 10 - 10 * jnp.cos(2 * jnp.pi * x), axis=-1)


def move_psso(swarm: Swarm, leader: Array, key: Array) -> Swarm:
    redraw = min(1 / len(leader), 0.5)
    kept = 1 - redraw
    draw = jax.random.uniform(key, swarm.x.shape)
    x = jnp.where(draw < 0.3 * kept, leader, jnp.where(draw < 0.95 * kept, swarm.best, swarm.x))
    x = jnp.where(draw < kept, x, (draw - kept) * (2 * BOUND / redraw) - BOUND)
    return swarm._replace(x=x, value=rastrigin(x))


def mutated(best: Array, key: Array) -> Array:
    """Changes two variables of each row, as many as swarmtune does on average."""
    shares = jax.random.uniform(key, (4, len(best), 2), minval=1e-7)
    rows, columns = jnp.arange(len(best))[:, None], (shares[0] * best.shape[1]).astype(int)
    noise = jnp.sqrt(-2 * jnp.log(shares[1])) * jnp.cos(2 * jnp.pi * shares[2])
    x = jnp.where(
        shares[3] < 0.5, (2 * shares[1] - 1) * BOUND, best[rows, columns] + 2 * BOUND * NOISE * noise
    )
    return best.at[rows, columns].set(jnp.clip(x, -BOUND, BOUND))


def move_gsoa(swarm: Swarm, leader: Array, key: Array) -> Swarm:
    blend_key, mutation_key = jax.random.split(key)
    slope = jax.vmap(jax.grad(rastrigin))(swarm.x)
    downhill = -2 * BOUND * slope / jnp.maximum(jnp.linalg.norm(slope, axis=1, keepdims=True), 1e-30)
    distance = jnp.linalg.norm(leader - swarm.x, axis=1) / (2 * BOUND)
    blend, scales = jax.random.uniform(blend_key, distance.shape), 0.25 ** jnp.arange(SEARCH_POINTS)[:, None]
    lengths = jnp.vstack([swarm.step, scales * blend * jnp.where(distance > 0, distance, FIRST_STEP)])
    onwards = jnp.vstack([0 * blend, scales * (1 - blend)])

    def point(length: Array, onward: Array) -> Array:
        x = swarm.x + onward[..., None] * (leader - swarm.x) + length[..., None] * downhill
        return jnp.clip(x, -BOUND, BOUND)

    values, each = rastrigin(point(lengths, onwards)), jnp.arange(len(blend))
    descended = values[0] < swarm.value
    winner = jnp.where(descended, 0, jnp.argmin(values, axis=0))
    gained = values[winner, each] < swarm.value
    x = jnp.where(gained[:, None], point(lengths[winner, each], onwards[winner, each]), swarm.x)
    stalls = jnp.where(gained, 0, swarm.stalls + 1)
    restarts = stalls >= STALL_LIMIT
    x = jnp.where(restarts[:, None], mutated(swarm.best, mutation_key), x)
    step = jnp.where(restarts, FIRST_STEP, jnp.minimum(swarm.step * jnp.where(descended, 1.2, 0.5), 1))
    return swarm._replace(x=x, value=rastrigin(x), step=step, stalls=jnp.where(restarts, 0, stalls))


def minimise(key: Array, method: str, particles: int, dimensions: int, generations: int) -> Array:
    move = move_gsoa if method == "gsoa" else move_psso

    def generation(number: Array, swarm: Swarm) -> Swarm:
        swarm = move(swarm, swarm.best[jnp.argmin(swarm.best_value)], jax.random.fold_in(key, number))
        best = jnp.where((swarm.value < swarm.best_value)[:, None], swarm.x, swarm.best)
        return swarm._replace(best=best, best_value=jnp.minimum(swarm.value, swarm.best_value))

    x = jax.random.uniform(key, (particles, dimensions), minval=-BOUND, maxval=BOUND)
    value = rastrigin(x)
    start = Swarm(x, value, x, value, jnp.full(particles, FIRST_STEP), jnp.zeros(particles, int))
    return jnp.min(jax.lax.fori_loop(0, generations, generation, start).best_value)


def run_jax(method: str, size: list[int], repeats: int) -> tuple[float, float, float]:
    """The value, the time of a run, and the time of the first run with its compilation."""
    compiled, key, times = jax.jit(minimise, static_argnums=(1, 2, 3, 4)), jax.random.key(0), []
    for _ in range(1 + repeats):
        start = time.perf_counter()
        value = float(compiled(key, method, *size))
        times.append(1e3 * (time.perf_counter() - start))
    return value, statistics.median(times[1:]), times[0]


def run_ours(program: str, method: str, size: list[int], *options: str) -> dict[str, Any]:
    command = [program, "run", "swarm", "rastrigin", "--method", method, "--json", *options]
    for name, count in zip(("particles", "dimensions", "generations"), size, strict=True):
        command += [f"--{name}", str(count)]
    start = time.perf_counter()
    result: dict[str, Any] = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    result["whole_ms"] = 1e3 * (time.perf_counter() - start)
    return result


def time_serial(program: str, size: list[int]) -> float:
    few = min(size[2], max(1, SERIAL_VARIABLES // (size[0] * size[1])))
    start_ms, few_ms = (run_ours(program, "sso", [*size[:2], count])["time_ms"] for count in (0, few))
    return float(start_ms + (few_ms - start_ms) * size[2] / few)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("sizes", nargs="+", type=lambda text: [int(part) for part in text.split("x")])
    parser.add_argument("--method", choices=("psso", "gsoa"), default="psso")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    for size in options.sizes:
        ours = run_ours(options.program, options.method, size, "--repeat", str(options.repeats))
        whole_ms = run_ours(options.program, options.method, size)["whole_ms"]
        value, ms, first_ms = run_jax(options.method, size, options.repeats)
        print(
            f"{options.method} {size} on {ours['device']}: swarmtune {ours['time_ms']:.2f} ms to"
            f" {ours['value']:.4g}; JAX {jax.__version__} {ms:.2f} ms to {value:.4g}"
            f" ({ms / ours['time_ms']:.2f}x); whole {whole_ms:.0f} ms against {first_ms:.0f} ms",
            flush=True,
        )
        if options.method == "psso":
            serial_ms = time_serial(options.program, size)
            print(f"  serial reference {serial_ms:.0f} ms ({serial_ms / ours['time_ms']:.0f}x)", flush=True)


if __name__ == "__main__":
    main()
