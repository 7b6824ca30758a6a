#!/usr/bin/env python3
"""Runs Kernel Tuner's scripts as they are, and again with `kernel_tuner` replaced by `swarmtune`.

    bench/scripts.py kernel_tuner/examples 'opencl/*.py' --replace 4096=256 --most 100

It compares the valid configurations of each tune_kernel, the outputs of each run_kernel and of the first
valid configuration, and the times of the whole scripts. Each run has an empty database and driver cache.
"""

import argparse
import os
import pickle
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

PACKAGES = ("kernel_tuner", "swarmtune")
CACHES = ("XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH", "CUPY_CACHE_DIR")
LARGE = 50  # scripts with fewer configurations are left out of the mean


def copy(options: argparse.Namespace, package: str, destination: Path) -> None:
    shutil.copytree(options.folder, destination, ignore=shutil.ignore_patterns(".git"), symlinks=True)
    for path in destination.rglob("*"):
        if path.suffix in (".py", ".cl", ".cu") and not path.is_symlink():
            text = path.read_text(errors="surrogateescape")
            for old, new in (pair.split("=", 1) for pair in options.replace):
                text = re.sub(rf"\b{re.escape(old)}\b", new, text)
            text = text.replace("kernel_tuner", package) if path.suffix == ".py" else text
            path.write_text(text, errors="surrogateescape")


def run(options: argparse.Namespace, package: str, script: Path, arguments: list[str]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        copy(options, package, folder / "scripts")
        environment = {**os.environ, **dict.fromkeys(CACHES, name), "SWARMTUNE_DB": f"{name}/results.db"}
        recorder = Path(__file__).resolve().with_name("scripts_record.py")
        command = [sys.executable, str(recorder), package, str(options.most), f"{name}/record", script.name]
        start = time.time()
        try:
            done = subprocess.run(
                command + arguments,
                cwd=folder / "scripts" / script.parent,
                env=environment,
                capture_output=True,
                text=True,
                timeout=options.timeout,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return {"error": f"not done in {options.timeout} s"}
        if done.returncode:
            lines = done.stderr.splitlines() or [f"status {done.returncode}"]
            last = max((i for i, line in enumerate(lines) if re.match(r"[\w.]+Error\b", line)), default=-1)
            return {"error": " ".join(lines[last:])[:400]}
        record: dict[str, Any] = pickle.loads((folder / "record").read_bytes())
        return {**record, "seconds": record["ended"] - start}


def verdict(theirs: dict[str, Any], ours: dict[str, Any]) -> str:
    errors = [f"{name}: {side['error']}" for name, side in zip(PACKAGES, (theirs, ours)) if "error" in side]
    if errors:
        return "; ".join(errors)
    if theirs["valid"] != ours["valid"]:
        counts = [list(map(len, side["valid"])) for side in (theirs, ours)]
        return f"other valid configurations: {counts[0]} against {counts[1]}"
    if not ours["outputs"]:
        return "no kernel was run"
    pairs = zip(theirs["outputs"], ours["outputs"], strict=True)
    is_same = all(np.allclose(a, b, rtol=1e-4, atol=1e-5, equal_nan=True) for a, b in pairs)
    return "same" if is_same else "other outputs"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds the scripts and all that they read")
    parser.add_argument("scripts", nargs="+", help="a pattern in the folder, then any arguments, as one word")
    parser.add_argument("--replace", action="append", default=[], metavar="OLD=NEW", help="cuts a size")
    parser.add_argument("--most", type=int, default=0, help="thins each space to so many combinations")
    parser.add_argument("--jobs", type=int, default=1, help="runs at once; above 1, times mean little")
    parser.add_argument("--timeout", type=float, help="seconds for each run")
    options = parser.parse_args()
    scripts = [
        (path.relative_to(options.folder), arguments)
        for pattern, *arguments in map(shlex.split, options.scripts)
        for path in sorted(options.folder.glob(pattern))
    ]
    ratios, same = [], 0
    print("| Script | Configurations | Kernel Tuner, s | swarmtune, s | Outcome |\n|---|--:|--:|--:|---|")
    with ThreadPoolExecutor(options.jobs) as pool:
        runs = [[pool.submit(run, options, package, *script) for package in PACKAGES] for script in scripts]
        for (script, _), pair in zip(scripts, runs):
            theirs, ours = (side.result() for side in pair)
            outcome, count = verdict(theirs, ours), sum(map(len, ours.get("valid", [])))
            times = " | ".join(
                f"{side['seconds']:.1f}" if "seconds" in side else "" for side in (theirs, ours)
            )
            print(f"| {script} | {count} | {times} | {outcome} |", flush=True)
            same += outcome == "same"
            if outcome == "same" and count >= LARGE:
                ratios.append(theirs["seconds"] / ours["seconds"])
    print(f"\n{same} of {len(scripts)} are the same.")
    if ratios and options.jobs == 1:
        mean = statistics.geometric_mean(ratios)
        print(
            f"Those with {LARGE} configurations run {mean:.2f} times as fast, and at least {min(ratios):.2f}."
        )


if __name__ == "__main__":
    main()
