"""Tunes CLBlast's GEMM kernel with CLBlast's own tuner, and with swarmtune in a tenth of that time.

Both search the tuner's first variation, in single precision on the first OpenCL device, with cold caches.
The winners are then measured side by side.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from tuning import Config, print_row, run_cold

SOURCES = ["common.opencl", *(f"level3/xgemm_part{part}.opencl" for part in (1, 2, 3, 4))]
FIXED = {"PRECISION": 32, "GEMMK": 0, "KWG": 32, "KWI": 2, "STRM": 0, "STRN": 0, "KREG": 1}
VALUES = {
    **{name: [16, 32, 64] for name in ("MWG", "NWG")},
    **{name: [8, 16, 32] for name in ("MDIMC", "NDIMC", "MDIMA", "NDIMB")},
    **{name: [1, 2, 4] for name in ("VWM", "VWN")},
    **{name: [0, 1] for name in ("SA", "SB")},
}
CONDITIONS = [
    "MDIMA == MDIMC",
    "NDIMB == NDIMC",
    "SA == SB",
    "MWG % (MDIMC * VWM) == 0",
    "NWG % (NDIMC * VWN) == 0",
]


def write_problem(clblast: Path, size: int, folder: Path) -> str:
    """CLBlast keeps each kernel file as a raw string of C++, whose first and last lines must go."""
    lines = [
        line for name in SOURCES for line in (clblast / "src/kernels" / name).read_text().splitlines(True)
    ]
    (folder / "xgemm.cl").write_text("".join(line for line in lines if line.strip() not in ('R"(', ')"')))

    def scalar(name: str, kind: str, value: object) -> dict[str, object]:
        return {"Name": name, "Type": kind, "MemoryType": "Scalar", "FillValue": value}

    def matrix(name: str, access: str, count: str) -> dict[str, object]:
        buffer = {"Name": name, "Type": "float", "MemoryType": "Vector", "FillType": "Random"}
        return {**buffer, "AccessType": access, "Size": count}

    problem = {
        "ConfigurationSpace": {
            "TuningParameters": [
                {"Name": name, "Type": "int", "Values": values, "Default": values[0]}
                for name, values in VALUES.items()
            ],
            "Conditions": [{"Expression": condition} for condition in CONDITIONS],
        },
        "KernelSpecification": {
            "Language": "OpenCL",
            "KernelName": "Xgemm",
            "KernelFile": "xgemm.cl",
            "CompilerOptions": ["-cl-std=CL1.1", *(f"-D{name}={value}" for name, value in FIXED.items())],
            "ProblemSize": [size] * 3,
            "GlobalSize": {"X": "m * MDIMC // MWG", "Y": "n * NDIMC // NWG"},
            "LocalSize": {"X": "MDIMC", "Y": "NDIMC"},
            "Arguments": [
                *(scalar(name, "int32", f"ProblemSize[{axis}]") for axis, name in enumerate("mnk")),
                *(scalar(name, "float", 2) for name in ("alpha", "beta")),
                matrix("a", "ReadOnly", "m * k"),
                matrix("b", "ReadOnly", "n * k"),
                matrix("c", "ReadWrite", "m * n"),
                *(scalar(name, "int32", 0) for name in ("b_offset", "c_offset")),
            ],
        },
    }
    (folder / "xgemm.json").write_text(json.dumps(problem, indent=1))
    return str(folder / "xgemm.json")


def run_tuner(tuner: str, size: int, fraction: int, folder: Path) -> dict[str, Any]:
    """The tuner's results with its `seconds`. It is stopped after the first of its four variations."""
    command = ["stdbuf", "-oL", tuner, *(word for axis in "mnk" for word in (f"-{axis}", str(size)))]
    command += ["-fraction", str(fraction)]
    caches = dict.fromkeys(("POCL_CACHE_DIR", "CUDA_CACHE_PATH"), str(folder))
    start = time.perf_counter()
    with subprocess.Popen(
        command, cwd=folder, env=os.environ | caches, stdout=subprocess.PIPE, text=True
    ) as process:
        finished = any("Completed tuning" in line for line in process.stdout or ())
        seconds = time.perf_counter() - start
        process.kill()
    if not finished:
        raise SystemExit(f"{tuner} did not finish")
    return {**json.loads((folder / "clblast_xgemm_1_32.json").read_text()), "seconds": seconds}


def config_option(config: Config) -> str:
    return "--config=" + ",".join(f"{name}={config[name]}" for name in VALUES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the swarmtune program")
    parser.add_argument("clblast", type=Path, help="CLBlast's source, of the tuner's version")
    parser.add_argument("--tuner", default="clblast_tuner_xgemm")
    parser.add_argument("--size", type=int, default=1024, help="of m, n and k")
    parser.add_argument(
        "--fraction", type=int, default=1, help="the tuner samples one configuration in this many"
    )
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--rounds", type=int, default=100, help="of the measurement that judges")
    parser.add_argument("--keep", type=Path, help="a file that keeps the tuner's results for later runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        problem = write_problem(options.clblast, options.size, Path(name))

        def swarmtune(command: str, *words: object) -> tuple[Any, float]:
            return run_cold([options.program, command, problem, "--json", *map(str, words)])

        kept = options.keep or Path(name, "kept.json")
        if not kept.exists():
            kept.write_text(json.dumps(run_tuner(options.tuner, options.size, options.fraction, Path(name))))
        theirs = json.loads(kept.read_text())
        assert int(theirs["arg_m"]) == options.size
        print(f"The space has {swarmtune('space')[0]['valid']} configurations.")
        runs = [
            swarmtune("tune", "--flags=none", "--seed", seed + 1, "--time", 0.095 * theirs["seconds"])
            for seed in range(options.seeds)
        ]
        their_best = min(theirs["results"], key=lambda result: float(result["time"]))["parameters"]
        winners = [config_option(their_best), *(config_option(run["best"]["config"]) for run, _ in runs)]
        distinct = list(dict.fromkeys(winners))
        trials = swarmtune("measure", "--rounds", options.rounds, *distinct)[0]["trials"]
        times = [trials[distinct.index(winner)]["time_ms"] for winner in winners]

    print_row("Tuner", "Wall time, s", "Configurations", "Winner, ms", "Over CLBlast's")
    print_row("CLBlast", theirs["seconds"], len(theirs["results"]), times[0], 1.0)
    for seed, ((run, seconds), ms) in enumerate(zip(runs, times[1:], strict=True), 1):
        print_row(f"swarmtune, seed {seed}", seconds, run["measured"], ms, ms / times[0])


if __name__ == "__main__":
    main()
