#!/usr/bin/env python3
"""Writes the inputs on which SpGEMM's defaults are judged, and prints their names for bench/spgemm-cusparse.

    bench/spgemm-cusparse $(bench/spgemm_held_out.py FOLDER)

No default may be chosen on these: bench/spgemm_design.txt lists the inputs for that.
"""

import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import io, sparse, spatial

Operands = dict[str, list[Any]]  # by name: a matrix to square or multiply by its transpose, or A and B


def matrix(rows: Any, columns: Any, shape: tuple[int, int]) -> Any:
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape)


def popular(random: Any, choices: int, exponent: float, count: int) -> Any:
    """Draws by Zipf's law, with the ranks in a random order."""
    weights = random.permutation(np.arange(1, choices + 1) ** -exponent)
    return random.choice(choices, count, p=weights / weights.sum())


def uniform(random: Any) -> Operands:
    rows = np.repeat(np.arange(300_000), random.geometric(1 / 10, 300_000))
    blocks = sparse.random_array((40_000, 40_000), density=5 / 40_000, rng=random)
    return {
        "uniform-geometric": [matrix(rows, random.integers(300_000, size=len(rows)), (300_000, 300_000))],
        "uniform-blocks": [sparse.kron(blocks, np.ones((4, 4)))],
    }


def banded(random: Any) -> Operands:
    offsets = random.choice(np.arange(-20_000, 20_000), 11, replace=False)
    rows = np.repeat(np.arange(200_000), random.integers(1, 24, 200_000))
    profile = matrix(
        rows, np.maximum(rows - np.arange(len(rows)) + np.searchsorted(rows, rows), 0), (200_000,) * 2
    )
    return {
        "banded-diagonals": [sparse.diags_array([1.0] * 11, offsets=offsets, shape=(600_000, 600_000))],
        "banded-skyline": [profile + profile.T],
    }


def mesh(dimensions: int, count: int, random: Any) -> Operands:
    """A Delaunay mesh in reverse Cuthill-McKee order, and smoothed aggregation on it."""
    points = random.random((count, dimensions))
    cells = spatial.Delaunay(points).simplices
    incidence = matrix(np.repeat(np.arange(len(cells)), dimensions + 1), cells.ravel(), (len(cells), count))
    order = sparse.csgraph.reverse_cuthill_mckee(sparse.csr_array(incidence.T @ incidence), True)
    incidence, points = incidence[:, order], points[order]
    a, centres = incidence.T @ incidence, points[:: 3**dimensions]
    p = a @ matrix(np.arange(count), spatial.KDTree(centres).query(points)[1], (count, len(centres)))
    return {
        f"mesh-{dimensions}d": [a],
        f"mesh-{dimensions}d-elastic": [
            sparse.kron(a[: count // 4, : count // 4], np.ones((dimensions,) * 2))
        ],
        f"multigrid-{dimensions}d-ap": [a, p],
        f"multigrid-{dimensions}d-rap": [p.T, a @ p],
        f"wide-assembly-{dimensions}d": [incidence.T],
    }


def graphs(random: Any) -> Operands:
    size = 200_000
    ends = matrix(popular(random, size, 0.55, 5 * size), popular(random, size, 0.55, 5 * size), (size, size))
    points = random.random((size, 5))
    rows = np.repeat(np.arange(size), 12)
    inside = rows // 100 * 100 + random.integers(100, size=len(rows))
    columns = np.where(random.random(len(rows)) < 0.9, inside, random.integers(size, size=len(rows)))
    frontiers = sparse.random_array((size, 512), density=4 / 512, rng=random)
    return {
        "graph-power-law": [ends + ends.T],
        "graph-neighbours": [matrix(rows, spatial.KDTree(points).query(points, 12)[1].ravel(), (size, size))],
        "graph-communities": [matrix(rows, columns, (size, size))],
        "tall-frontiers": [ends + ends.T, frontiers],
    }


def documents(random: Any) -> Operands:
    terms = matrix(
        np.repeat(np.arange(30_000), 40), popular(random, 200_000, 0.6, 1_200_000), (30_000, 200_000)
    )
    return {"wide-documents": [terms], "tall-terms": [terms.T]}


def write(make: Callable[[Any], Operands]) -> list[str]:
    random, inputs = np.random.default_rng(1), []
    for name, operands in make(random).items():
        paths = [str(Path(sys.argv[1]) / f"{name}{suffix}.mtx") for suffix in ("", "-b")[: len(operands)]]
        for path, operand in zip(paths, map(sparse.coo_array, operands), strict=True):
            operand.data = random.random(operand.nnz)
            io.mmwrite(path, operand, precision=4, symmetry="general")
        inputs.append(",".join(paths))
    return inputs


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    makers = [uniform, banded, partial(mesh, 2, 1_000_000), partial(mesh, 3, 300_000), graphs, documents]
    with ProcessPoolExecutor() as pool:
        for written in pool.map(write, makers):
            print(*written)
