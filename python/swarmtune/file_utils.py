"""The helpers of `kernel_tuner.file_utils` that scripts use. They write the T4 format."""

from __future__ import annotations

import json
import os
import platform
from collections.abc import Container, Iterable

from ._library import FilePath, Record
from .util import CompilationFailedConfig, NpEncoder, RuntimeFailedConfig

_TIMES = {
    "compile_time": "compilation",
    "benchmark_time": "benchmark",
    "framework_time": "framework",
    "strategy_time": "search_algorithm",
    "verification_time": "validation",
    "times": "runtimes",
}


def _write(path: FilePath, document: Record) -> None:
    path = os.path.abspath(path).removesuffix(".json") + ".json"
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "w", encoding="utf-8") as file:
        json.dump({"schema_version": "1.0.0", **document}, file, cls=NpEncoder)


def _invalidity(result: Record) -> str:
    if result.get("status") == "wrong_result":
        return "correctness"
    kinds = {type(None): "correct", CompilationFailedConfig: "compile", RuntimeFailedConfig: "runtime"}
    return kinds.get(type(result.get("__error__")), "constraints")


def store_output_file(
    output_filename: FilePath, results: Iterable[Record], tune_params: Container[str], objective: str = "time"
) -> None:
    """Writes what `tune_kernel` returned."""
    entries = [
        {
            "timestamp": result["timestamp"],
            "configuration": {name: value for name, value in result.items() if name in tune_params},
            "times": {key: result[name] for name, key in _TIMES.items() if name in result},
            "invalidity": _invalidity(result),
            "correctness": int("__error__" not in result),
            "measurements": [
                {"name": name, "value": value, "unit": "ms" if name == "time" else ""}
                for name, value in result.items()
                if name not in tune_params and name not in _TIMES and not isinstance(value, str)
            ],
            "objectives": [objective],
        }
        for result in results
    ]
    _write(output_filename, {"metadata": {"timeunit": "milliseconds"}, "results": entries})


def store_metadata_file(metadata_filename: FilePath) -> None:
    """Describes this machine's system and Python packages."""
    from importlib.metadata import distributions  # slow to import

    packages = sorted(f"{package.name}=={package.version}" for package in distributions())
    hardware = [{"architecture": platform.machine(), "cores": os.cpu_count()}]
    metadata = {
        "operating_system": platform.platform(),
        "hardware": {"hardware_description": hardware},
        "environment": {"requirements": packages},
    }
    _write(metadata_filename, {"metadata": metadata})
