"""The programs of bench/applications.py: their manifest, and how one is run and its result checked.

A manifest is {"programs": [...]}, and each program has
  name, command   a list of words
  folder          where it runs, relative to the manifest
  environment     optional variables
  expect          a regular expression that what it prints must match, and/or
  output          {"file": ..., "type": a NumPy type}: a file that it writes, to compare with the plain run's
  shapes          optionally "proven", if other work-groups could crash or hang the device
"""

import json
import os
import re
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

TIMEOUT_S = 300
# What --flags fast may change: the norm of the difference over the norm of the plain run's output.
TOLERANCE = 1e-3


@dataclass(frozen=True)
class Program:
    name: str
    folder: Path
    command: list[str]
    environment: dict[str, str] = field(default_factory=dict)
    expect: str | None = None
    output: dict[str, str] | None = None
    shapes: str | None = None


@dataclass(frozen=True)
class Run:
    seconds: float
    failure: str | None
    output: bytes
    printed: str
    log: str


def read_manifest(path: Path) -> list[Program]:
    entries = json.loads(path.read_text())["programs"]
    programs = [Program(**entry | {"folder": path.resolve().parent / entry["folder"]}) for entry in entries]
    for program in programs:
        if not program.expect and not program.output:
            raise SystemExit(f"{path}: {program.name} needs 'expect' or 'output'")
    return programs


def run(program: Program, prefix: Sequence[object] = (), environment: Mapping[str, str] = {}) -> Run:
    """Runs the program behind the words of `prefix`."""
    output = program.folder / program.output["file"] if program.output else None
    if output:
        output.unlink(missing_ok=True)
    start = time.perf_counter()
    process = subprocess.run(
        [*map(str, prefix), *program.command],
        cwd=program.folder,
        env={**os.environ, **program.environment, **environment},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=TIMEOUT_S,
        check=False,
    )
    seconds = time.perf_counter() - start
    failure = None
    if process.returncode:
        failure = f"exit status {process.returncode}"
    elif program.expect and not re.search(program.expect, process.stdout + process.stderr):
        failure = "its own verification failed"
    elif output and not output.exists():
        failure = "no output"
    written = output.read_bytes() if output and not failure else b""
    return Run(seconds, failure, written, process.stdout, process.stderr)


def verdict(program: Program, result: Run, plain_output: bytes, is_exact: bool) -> str:
    """'verified' (by the program), 'identical', 'close ...' where that will do, or 'FAILED: ...'."""
    if result.failure:
        return f"FAILED: {result.failure}"
    if not program.output:
        return "verified"
    if result.output == plain_output:
        return "identical"
    if len(result.output) != len(plain_output):
        return "FAILED: another length"
    kind = program.output["type"]
    got, wanted = (np.frombuffer(data, kind).astype(np.float64) for data in (result.output, plain_output))
    difference = np.linalg.norm(got - wanted) / np.linalg.norm(wanted)
    is_close = not is_exact and difference <= TOLERANCE
    return f"close ({difference:.0e})" if is_close else f"FAILED: differs by {difference:.0e}"
