#!/usr/bin/env python3
"""Times `swarmtune run apriori` against Christian Borgelt's miners (pyfim), and checks that they agree.

    bench/apriori.py build/swarmtune chess.dat:60% retail.dat.xz:89
    bench/apriori.py build/swarmtune chess.dat:45% --transactions 1000000 --config METHOD=list --bandwidth

On both sides "mining" runs from transactions in the host's memory, whose items have been counted, to supports
in the host's memory. For swarmtune that is `prepare_ms` plus `time_ms`, so it includes the upload. For pyfim
it is a call that only tallies the itemsets, less a call at a support that nothing reaches, which takes out
the conversion of Python's lists. Neither side lists the itemsets one by one for a tally; --listed also times
swarmtune as it mines for --output, which does. runs.py times the whole command. Needs NumPy and pyfim;
--bandwidth needs CuPy.
"""

import argparse
import json
import lzma
import math
import multiprocessing
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import fim
import numpy as np
from numpy.typing import NDArray

DROPPED = 0.05  # of a drawn transaction's items
ADDED = 2.0  # items in a drawn transaction, on average
LEAST_PEER_CALLS, ENOUGH_PEER_MS = 3, 150  # a short call is lost in the noise of the conversion
PIECE = 10_000  # transactions that are drawn at once
# For each method: transactions, triples, triples in a transaction, and the support. Bitmaps then take 1.5 GB,
# and lists 0.36 GB.
DISJOINT = {"bitmap": (2_000_000, 2000, 1, 100), "list": (1_000_000, 333, 33, 30_000)}
Integers = NDArray[np.int64]


@dataclass
class Peer:
    mining_ms: float
    by_size: list[int]
    support_sums: list[int]


@dataclass
class Case:
    name: str
    path: Path
    support: str
    ours: dict[str, Any] = field(default_factory=dict)


def read_rows(path: Path) -> list[list[int]]:
    with lzma.open(path) if path.suffix == ".xz" else path.open("rb") as stream:
        return [list(map(int, line.split())) for line in stream if line.strip()]


def write_rows(path: Path, items: Integers, lengths: Integers) -> None:
    words = np.array([b"%d " % item for item in range(items.max() + 1)] + [b"\n"])
    text = words[np.insert(items, np.cumsum(lengths), len(words) - 1)].tobytes()
    path.write_bytes(text.translate(None, b"\0"))


def draw(source: Path, target: Path, count: int) -> None:
    """Draws transactions from a file, and drops and adds items at random so that they seldom repeat."""
    random = np.random.default_rng(1)
    rows = read_rows(source)
    items, sizes = np.concatenate(rows), np.array([len(row) for row in rows])
    chosen = random.integers(len(rows), size=count)
    lengths = sizes[chosen]
    starts = np.cumsum(lengths) - lengths
    drawn = items[np.repeat((np.cumsum(sizes) - sizes)[chosen] - starts, lengths) + np.arange(lengths.sum())]
    kept = random.random(len(drawn), dtype=np.float32) >= DROPPED
    lengths = np.add.reduceat(kept, starts, dtype=np.int64)
    added = random.poisson(ADDED, count)
    extra = random.choice(np.unique(items), added.sum())
    write_rows(target, np.insert(drawn[kept], np.repeat(np.cumsum(lengths), added), extra), lengths + added)


def draw_disjoint(target: Path, count: int, groups: int, picks: int) -> None:
    """Each item is in one frequent triple, so that each set is read once and no cache helps."""
    random = np.random.default_rng(1)
    width = len(str(3 * groups)) + 1
    words = np.array([b"%*d" % (width, item) for item in range(3 * groups)] + [b" " * width, b"\n" * width])
    with target.open("wb") as stream:
        for _ in range(count // PIECE):
            items = (3 * random.integers(groups, size=(PIECE, picks, 1)) + np.arange(3)).reshape(PIECE, -1)
            items[random.random(items.shape, dtype=np.float32) < DROPPED] = 3 * groups
            words[np.hstack([items, np.full((PIECE, 1), 3 * groups + 1)])].tofile(stream)


def run_ours(program: str, case: Case, *options: str) -> dict[str, Any]:
    command = [program, "run", "apriori", str(case.path), "--min-support", case.support, "--json", *options]
    result: dict[str, Any] = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return result


def median_run(case: Case, options: argparse.Namespace, *words: str) -> dict[str, Any]:
    """A process prepares only once, so several are timed."""
    runs = [run_ours(options.swarmtune, case, "--repeat", "5", *words) for _ in range(options.processes)]
    return sorted(runs, key=lambda run: run["prepare_ms"] + run["time_ms"])[len(runs) // 2]


def call_peer(miner: str, rows: list[list[int]], support: int) -> tuple[float, dict[tuple[int, int], float]]:
    start = time.perf_counter()
    spectrum = getattr(fim, miner)(rows, supp=-support, report="#")
    return 1e3 * (time.perf_counter() - start), spectrum or {}


def serve_peer(miner: str, case: Case, repeats: int, timeout: float, pipe: Connection) -> None:
    rows = read_rows(case.path)
    times = []
    for _ in range(repeats):
        signal.setitimer(signal.ITIMER_REAL, 0)
        idle_ms = call_peer(miner, rows, len(rows) + 1)[0]
        signal.setitimer(signal.ITIMER_REAL, timeout + idle_ms / 1e3)
        call_ms, spectrum = call_peer(miner, rows, case.ours["min_support"])
        times.append(call_ms - idle_ms)
        if len(times) >= LEAST_PEER_CALLS and sum(times) > ENOUGH_PEER_MS:
            break
    signal.setitimer(signal.ITIMER_REAL, 0)
    # pyfim leaves out the itemsets that are in every transaction.
    universal = len(set(rows[0]).intersection(*rows))
    spectrum |= {(size, len(rows)): math.comb(universal, size) for size in range(1, universal + 1)}
    largest = max((size for size, _ in spectrum), default=0)
    peer = Peer(statistics.median(times), [0] * largest, [0] * largest)
    for (size, support), count in spectrum.items():
        peer.by_size[size - 1] += int(count)
        peer.support_sums[size - 1] += int(count) * support
    pipe.send(peer)


def run_peer(miner: str, case: Case, repeats: int, timeout: float) -> Peer | None:
    """Gives None where the miner ran out of time."""
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=serve_peer, args=(miner, case, repeats, timeout, sender))
    process.start()
    process.join()
    if process.exitcode == -signal.SIGALRM:
        return None
    if process.exitcode:
        sys.exit(f"{case.name}: {miner} failed")
    peer: Peer = receiver.recv()
    if (peer.by_size, peer.support_sums) != (case.ours["by_size"], case.ours["support_sum_by_size"]):
        sys.exit(
            f"{case.name}: {miner} finds {peer.by_size}, and swarmtune {case.ours['by_size']}, or other supports"
        )
    return peer


def copy_bandwidth() -> float:
    """Bytes read and written in a second."""
    import cupy

    source = cupy.zeros(1 << 30, dtype=cupy.uint8)
    target = source.copy()
    times = []
    for _ in range(11):
        start = time.perf_counter()
        target.data.copy_from_device(source.data, source.nbytes)
        cupy.cuda.Device().synchronize()
        times.append(time.perf_counter() - start)
    return float(2 * source.nbytes / statistics.median(times))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def print_run(case: Case, config: str, result: dict[str, Any], bandwidth: float | None) -> None:
    work = result["intersections"]
    rate = work["bytes"] / max(work["time_ms"], 1e-3) * 1e3
    times = [f"{ms:.2f}" for ms in (result["prepare_ms"], result["time_ms"], work["time_ms"])]
    share = f" ({rate / bandwidth:.0%} of copy)" if bandwidth else ""
    print_row(case.name, config, result["itemsets"], work["count"], *times, f"{rate / 1e9:.0f}{share}")


def measure_ours(cases: list[Case], disjoint: dict[str, Case], options: argparse.Namespace) -> None:
    bandwidth = copy_bandwidth() if options.bandwidth else None
    if bandwidth:
        print(f"Copy bandwidth: {bandwidth / 1e9:.0f} GB/s")
    print_heading(
        "data", "config", "itemsets", "intersections", "prepare ms", "run ms", "intersect ms", "GB/s"
    )
    for case in cases:
        case.ours = median_run(case, options)
        print_run(case, case.ours["source"], case.ours, bandwidth)
        if options.listed:
            listed = median_run(case, options, "--output", "/dev/null")
            print_run(case, "listed", listed, bandwidth)
        for config in options.config:
            other = run_ours(options.swarmtune, case, "--repeat", "1", "--config", config)
            if other["support_sum_by_size"] != case.ours["support_sum_by_size"]:
                sys.exit(f"{case.name}: {config} changes the answer")
            print_run(case, config, other, bandwidth)
    for method, case in disjoint.items():
        for access in ("coalesced", "blocked"):
            config = f"METHOD={method},ACCESS={access},PAIRS=table"
            result = run_ours(
                options.swarmtune, case, "--repeat", "2", "--memory", "4096", "--config", config
            )
            print_run(case, config, result, bandwidth)


def compare(cases: list[Case], options: argparse.Namespace) -> None:
    miners = options.miners.split(",")
    print(f"\nOn {cases[0].ours['device']}, in ms: mining (the peer's over swarmtune's)")
    print_heading("data", "swarmtune", *miners)
    with ThreadPoolExecutor(options.jobs) as pool:
        futures = [
            [pool.submit(run_peer, miner, case, options.peer_repeats, options.timeout) for miner in miners]
            for case in cases
        ]
        for case, row in zip(cases, futures):
            ms = case.ours["prepare_ms"] + case.ours["time_ms"]
            cells = [
                f"{peer.mining_ms:.2f} ({peer.mining_ms / ms:.1f}x)"
                if (peer := future.result())
                else f"over {1e3 * options.timeout:.0f} ({1e3 * options.timeout / ms:.0f}x)"
                for future in row
            ]
            print_row(case.name, f"{ms:.2f}", *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("swarmtune")
    parser.add_argument("cases", nargs="+", metavar="FILE:SUPPORT", help="a FIMI file, plain or xz")
    parser.add_argument("--transactions", type=int, help="draw this many from each file")
    parser.add_argument("--config", action="append", default=[], help="time this configuration too")
    parser.add_argument(
        "--bandwidth", action="store_true", help="compare with an NVIDIA GPU's copy bandwidth"
    )
    parser.add_argument("--listed", action="store_true", help="time the mining for a file of itemsets too")
    parser.add_argument("--processes", type=int, default=3, help="of swarmtune, whose median is taken")
    parser.add_argument("--miners", default="apriori,eclat,fpgrowth,relim,sam", help="or none, with ''")
    parser.add_argument("--timeout", type=float, default=120, help="seconds for a peer's mining")
    parser.add_argument("--peer-repeats", type=int, default=31, help="the most calls whose median is taken")
    parser.add_argument("--jobs", type=int, default=1, help="peers that run at once")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        cases, disjoint = [], {}
        with ThreadPoolExecutor(options.jobs) as pool:
            drawings = []
            for index, text in enumerate(options.cases):
                file, support = text.rsplit(":", 1)
                path = Path(folder, f"{index}.dat") if options.transactions else Path(file)
                cases.append(Case(f"{Path(file).name.split('.')[0]} at {support}", path, support))
                if options.transactions:
                    drawings.append(pool.submit(draw, Path(file), path, options.transactions))
            for method, (*shape, least) in DISJOINT.items() if options.bandwidth else ():
                disjoint[method] = Case("disjoint triples", Path(folder, f"{method}.dat"), str(least))
                drawings.append(pool.submit(draw_disjoint, disjoint[method].path, *shape))
            for drawing in drawings:
                drawing.result()
        measure_ours(cases, disjoint, options)
        if options.miners:
            compare(cases, options)


if __name__ == "__main__":
    main()
