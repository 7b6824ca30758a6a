#!/usr/bin/env python3
"""Runs Kernel Tuner's scripts as they are, and again with `kernel_tuner` replaced by `swarmtune`.

    bench/scripts.py kernel_tuner/examples 'opencl/*.py' --replace 4096=256 --most 100

It compares the valid configurations of each tune_kernel, the outputs of each run_kernel and of the first
valid configuration, and the times of the whole processes. Searches are compared on what both have tried.
Each run has an empty database and driver cache.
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


def run(package: str, script: Path, options: argparse.Namespace, arguments: list[str]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        copy(options, package, folder / "scripts")
        environment = {**os.environ, **dict.fromkeys(CACHES, name), "SWARMTUNE_DB": f"{name}/results.db"}
        recorder = Path(__file__).resolve().with_name("scripts_record.py")
        wishes = [package, str(options.most), str(int(options.pycuda)), f"{name}/record"]
        command = [sys.executable, str(recorder), *wishes, script.name]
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
        seconds = time.time() - start
        if done.returncode:
            lines = done.stderr.splitlines() or [f"status {done.returncode}"]
            last = max((i for i, line in enumerate(lines) if re.match(r"[\w.]+Error\b", line)), default=-1)
            return {"error": " ".join(lines[last:])[:400]}
        record: dict[str, Any] = pickle.loads((folder / "record").read_bytes())
        return {**record, "seconds": seconds - record["checking"]}


def verdict(theirs: dict[str, Any], ours: dict[str, Any]) -> str:
    errors = [f"{name}: {side['error']}" for name, side in zip(PACKAGES, (theirs, ours)) if "error" in side]
    if errors:
        return "; ".join(errors)
    calls = zip(theirs["valid"], ours["valid"], theirs["searched"], ours["searched"], strict=True)
    for their_valid, our_valid, they_tried, we_tried in calls:
        shared = their_valid | our_valid if they_tried is None else they_tried & we_tried
        if not shared or their_valid & shared != our_valid & shared:
            alone = [sorted(a - b)[:3] for a, b in ((their_valid, our_valid), (our_valid, their_valid))]
            return f"{len(their_valid)} against {len(our_valid)} are valid: {alone[0]} against {alone[1]}"
    if not ours["outputs"]:
        return "no kernel was run"
    pairs = zip(theirs["outputs"], ours["outputs"], strict=True)
    is_same = all(np.allclose(a, b, rtol=1e-4, atol=1e-5, equal_nan=True) for a, b in pairs)
    return "same" if is_same else "other outputs"


def main() -> None:
    each = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    each.add_argument("--replace", action="append", default=[], metavar="OLD=NEW", help="cuts a size")
    each.add_argument("--most", type=int, default=0, help="thins each space to so many combinations")
    each.add_argument("--pycuda", action="store_true", help="Kernel Tuner builds with nvcc, not NVRTC")
    each.add_argument("--timeout", type=float, help="seconds for each run")
    parser = argparse.ArgumentParser(None, None, __doc__, None, [each], argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds the scripts and all that they read")
    parser.add_argument("scripts", nargs="+", help="one word: a pattern, any options above, its arguments")
    parser.add_argument("--jobs", type=int, default=1, help="runs at once; above 1, times mean little")
    options = parser.parse_args()
    scripts = [
        (path.relative_to(options.folder), *each.parse_known_args(words, argparse.Namespace(**vars(options))))
        for pattern, *words in map(shlex.split, options.scripts)
        for path in sorted(options.folder.glob(pattern))
    ]
    ratios, same = [], 0
    print("| Script | Configurations | Kernel Tuner, s | swarmtune, s | Outcome |\n|---|--:|--:|--:|---|")
    with ThreadPoolExecutor(options.jobs) as pool:
        runs = [[pool.submit(run, package, *script) for package in PACKAGES] for script in scripts]
        for (script, *_), pair in zip(scripts, runs):
            theirs, ours = (side.result() for side in pair)
            outcome, count = verdict(theirs, ours), sum(map(len, ours.get("valid", [])))
            times = " | ".join(
                f"{side['seconds']:.2f}" if "seconds" in side else "" for side in (theirs, ours)
            )
            print(f"| {script} | {count} | {times} | {outcome} |", flush=True)
            same += outcome == "same"
            if outcome == "same" and count >= LARGE:
                later = [side["seconds"] - side["importing"] for side in (theirs, ours)]
                ratios.append((theirs["seconds"] / ours["seconds"], later[0] / later[1]))
    print(f"\n{same} of {len(scripts)} are the same.")
    if ratios and options.jobs == 1:
        whole, rest = map(statistics.geometric_mean, zip(*ratios))
        print(
            f"Those with {LARGE} configurations run {whole:.2f} times as fast; {rest:.2f} after the import."
        )


if __name__ == "__main__":
    main()
