"""Kernel Tuner's description of a kernel as a T1 problem with its files."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import _arrays
from ._library import FilePath, Record, Tuner, keep_workers
from ._space import Space, substitute
from .accuracy import Tunable

Generator = Callable[[Record], str]
Source = FilePath | Generator | Sequence[FilePath]
Size = Any  # a whole number, an expression, a callable of the configuration, or several of them

BLOCK_NAMES = ("block_size_x", "block_size_y", "block_size_z")
_LANGUAGES = {"opencl": "OpenCL", "cuda": "CUDA", "pycuda": "CUDA", "cupy": "CUDA", "nvcuda": "CUDA"}
_IDLE_OPTIONS = ("", "-Wno-deprecated-gpu-targets")  # NVRTC refuses them, and they change no code
_DEVICE_SETTINGS = {
    "nvml_gr_clock",
    "nvml_mem_clock",
    "nvml_pwr_limit",
    "tegra_gr_clock",
    "cuda_sm_percentage",
}
_RELATIVE_TOLERANCE = 1e-5  # numpy.allclose's


def refuse(**arguments: object) -> None:
    for name, value in arguments.items():
        if value:
            raise ValueError(f"swarmtune does not support {name}={value!r:.80}")


def _is_path(source: object) -> bool:
    return isinstance(source, os.PathLike) or (isinstance(source, str) and not re.search(r"[\n;{]", source))


def _read(source: Any) -> str:
    if not _is_path(source):
        return str(source)
    with open(source, encoding="utf-8-sig", errors="surrogateescape") as file:
        return file.read()


def _items(size: Size) -> list[Any]:
    return list(size) if np.iterable(size) and not isinstance(size, str) else [size]


@dataclass
class Kernel:
    """The fields are named and meant as in `tune_kernel`."""

    kernel_name: str
    kernel_source: Source
    problem_size: Size
    arguments: Sequence[Any]
    space: Space
    grid_div_x: Size = None
    grid_div_y: Size = None
    grid_div_z: Size = None
    lang: str | None = None
    device: int | str = 0
    platform: int = 0
    smem_args: Mapping[str, Size] | None = None
    cmem_args: Mapping[str, Any] | None = None
    compiler_options: Iterable[str] | None = None
    defines: Mapping[str, Any] | None = None
    block_size_names: Sequence[str] | None = None
    answer: Sequence[Any] | None = None
    atol: float = 1e-6

    def __post_init__(self) -> None:
        if not isinstance(self.arguments, (list, tuple)):
            raise TypeError("arguments must be a list")
        refuse(tune_params=sorted(_DEVICE_SETTINGS & self.space.values.keys()))
        self.files: dict[str, _arrays.Array] = {}
        self.selectors = sorted({item.param_key for item in self.arguments if isinstance(item, Tunable)})
        first = {name: next(iter(values.values())) for name, values in self.space.values.items()}
        self.values = [item(first) if isinstance(item, Tunable) else item for item in self.arguments]
        self.name = " ".join([self.kernel_name, *(f"{name}={first[name]}" for name in self.selectors)])
        self.arrays = [_arrays.on_host(item, f"arguments[{i}]") for i, item in enumerate(self.values)]
        self.buffers = [
            i for i, item in enumerate(self.values) if not _arrays.is_scalar(item) and self.arrays[i].size
        ]
        given = list(self.block_size_names or ())
        self.blocks = [*given, *BLOCK_NAMES[len(given) :]]
        for name, usual in zip(self.blocks, BLOCK_NAMES):
            if len(given) > 3 or (name != usual and usual in self.space.values):
                raise ValueError(f"block_size_names: give at most three, and no other parameter {usual}")
        # The first of several sources includes the others, which are then read where they are.
        sources: Any = (
            self.kernel_source if isinstance(self.kernel_source, (list, tuple)) else [self.kernel_source]
        )
        if not all(map(_is_path, sources[1:])):
            raise ValueError("kernel_source: all but the first must be files")
        self.source: Any = sources[0]
        self.folders = [os.path.dirname(os.path.abspath(item)) for item in sources if _is_path(item)]
        self.text = _read(self.source(next(self.space.valid(), {})) if callable(self.source) else self.source)
        lang = self.lang or ("CUDA" if "__global__" in self.text else "OpenCL")
        refuse(lang=lang.lower() not in _LANGUAGES and lang)
        self.language = _LANGUAGES[lang.lower()]

    def variants(self) -> Iterator[Kernel]:
        """A problem has one list of arguments, so each choice of Tunable ones is a problem of its own."""
        if not self.selectors:
            yield self
            return
        for values in itertools.product(*(self.space.values[name].values() for name in self.selectors)):
            space = self.space.narrowed(dict(zip(self.selectors, values)))
            if next(space.valid(), None):
                yield replace(self, space=space)

    @contextmanager
    def open(self, extra: Record | None = None, **options: object) -> Iterator[Tuner]:
        """`extra` has further keys for the top of the document."""
        text = self._code().encode(errors="surrogateescape")
        specification = {**self._launch(), **self._data(), **self._building()}
        document = {
            "General": {"BenchmarkName": self.name},
            "ConfigurationSpace": self.space.document(),
            "KernelSpecification": specification,
            **(extra or {}),
        }
        self.files[specification["KernelFile"]] = np.frombuffer(text, np.uint8)
        device = self.device if isinstance(self.device, str) else None
        with keep_workers(), Tuner(document, flags="none", device=device, **options) as tuner:
            for name, array in self.files.items():
                tuner.call("add_file", name, array.ctypes.data, array.nbytes)
            yield tuner

    def output(self, tuner: Tuner, index: int) -> Any:
        return _arrays.like(self.values[index], self.arrays[index], tuner.output(index))

    def _definitions(self, config: Record) -> str:
        if self.defines is None:
            return ""
        lines = [f"#undef {name}" for name in (*config, *BLOCK_NAMES, "kernel_tuner")]
        for name, value in self.defines.items():
            text = str(value(config)) if callable(value) else substitute(str(value), config)
            lines.append(f"#define {name} " + text.replace("\n", "\\\n"))
        return "\n".join(lines) + "\n"

    def _code(self) -> str:
        if callable(self.source):
            return self.space.source(lambda config: self._definitions(config) + _read(self.source(config)))
        return self.text if self.defines is None else self.space.source(self._definitions) + self.text

    def _building(self) -> Record:
        options = []
        words = iter(
            [self.compiler_options] if isinstance(self.compiler_options, str) else self.compiler_options or ()
        )
        folders = []
        for option in words:
            if option.startswith("-I"):
                folders.append(os.path.abspath(option[2:].strip() or next(words, ".")))
            elif option not in _IDLE_OPTIONS:
                options.append(option)
        options += [f'-I"{folder}"' for folder in dict.fromkeys([*self.folders, *folders, os.getcwd()])]
        ending = ".cu" if self.language == "CUDA" else ".cl"
        building = {
            "Language": self.language,
            "KernelName": self.kernel_name,
            "KernelFile": os.path.basename(self.source)
            if _is_path(self.source)
            else "kernel_source" + ending,
            "CompilerOptions": options,
        }
        if not isinstance(self.device, str) and (self.device or self.language == "OpenCL"):
            return {**building, "Device": {"PlatformId": self.platform, "DeviceId": self.device}}
        return building

    def _count(self, size: Size, place: str) -> int | str:
        if callable(size):
            return self.space.expression(lambda config: int(size(config)))
        if isinstance(size, str):
            return size if size.isidentifier() else f"int({size})"
        if isinstance(size, (int, np.integer)):
            return int(size)
        raise TypeError(f"{place}: {size!r} is no integer, expression or callable")

    def _launch(self) -> Record:
        extents = _items(self.problem_size)
        if callable(self.problem_size):
            count = len(_items(self.problem_size(next(self.space.valid(), {}))))
            extents = [lambda config, i=i: _items(self.problem_size(config))[i] for i in range(count)]
        launch: Record = {"ProblemSize": [self._count(item, "problem_size") for item in extents]}
        tuned = {axis: name for axis, name in zip("XYZ", self.blocks) if name in self.space.values}
        launch["LocalSize"] = {"X": 256, **tuned}
        for axis, divisors in zip("XYZ", (self.grid_div_x, self.grid_div_y, self.grid_div_z)):
            listed = _items(tuned.get(axis, 1) if divisors is None else divisors) or [1]
            launch["GridDiv" + axis] = [str(self._count(item, "grid_div_" + axis.lower())) for item in listed]
        if self.smem_args:
            launch["SharedMemory"] = self._count(self.smem_args["size"], "smem_args")
        return launch

    def _contents(self, name: str, array: _arrays.Array) -> Record:
        self.files[name] = array
        return {"FillType": "BinaryRaw", "DataSource": name}

    def _argument(self, index: int) -> Record:
        name, array = f"argument_{index}", self.arrays[index]
        argument = {"Name": name, **_arrays.element_type(array)}
        if index in self.buffers:
            return {**argument, "MemoryType": "Vector", "Output": 0, **self._contents(name, array)}
        if not array.size:
            return {**argument, "MemoryType": "Null"}
        if array.dtype.kind in "iu":  # predictions can then read it
            return {**argument, "MemoryType": "Scalar", "FillValue": array.item()}
        return {**argument, "MemoryType": "Scalar", **self._contents(name, array)}

    def _reference(self, index: int, answer: Any) -> Record:
        array, expected = self.arrays[index], _arrays.on_host(answer, f"answer[{index}]")
        if expected.dtype != array.dtype and np.can_cast(array.dtype, expected.dtype):
            narrowed = expected.astype(array.dtype)
            if array.dtype.kind == expected.dtype.kind == "f" or np.array_equal(narrowed, expected):
                expected = narrowed
        if (expected.dtype, expected.size) != (array.dtype, array.size):
            raise TypeError(
                f"answer[{index}] has {expected.size} of {expected.dtype}, and needs an array of the same "
                f"as its argument, which has {array.size} of {array.dtype}"
            )
        expected = expected.reshape(array.shape).ravel(_arrays.layout(array))
        return {"TargetName": f"argument_{index}", **self._contents(f"answer_{index}", expected)}

    def _data(self) -> Record:
        arguments = [self._argument(index) for index in range(len(self.arrays))]
        references = []
        for index, answer in enumerate(self.answer or ()):
            if answer is not None and index in self.buffers:
                references.append(self._reference(index, answer))
                del arguments[index]["Output"]
                arguments[index]["Tolerance"] = {
                    "Absolute": float(self.atol),
                    "Relative": _RELATIVE_TOLERANCE,
                }
        for name, value in (self.cmem_args or {}).items():
            array = _arrays.on_host(value, f"cmem_args[{name!r}]")
            symbol = {"Name": name, "MemoryType": "Symbol", **_arrays.element_type(array), "Size": array.size}
            arguments.append({**symbol, **self._contents("symbol_" + name, array)})
        return {"Arguments": arguments, "ReferenceArguments": references}
