"""NumPy, CuPy and PyTorch arrays as a T1 problem's arguments."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import Record

Array = NDArray[Any]

_COMPLEX_TYPES = {"complex64": "float2", "complex128": "double2"}


def _package(value: object) -> str:
    return next((name for name in ("torch", "cupy") if _is_from(value, name)), "numpy")


def _is_from(value: object, package: str) -> bool:
    return any(kind.__module__.partition(".")[0] == package for kind in type(value).__mro__)


def is_scalar(value: object) -> bool:
    return isinstance(value, np.generic)


def on_host(value: Any, place: str) -> Array:
    """The value's bytes in one piece, in C's order or Fortran's. They are copied only where they must be."""
    if _package(value) == "torch":
        value = value.detach().cpu().numpy()
    elif _package(value) == "cupy":
        value = value.get(order="A")
    if not isinstance(value, (np.ndarray, np.generic)) or value.dtype.hasobject:
        raise TypeError(
            f"{place} is of the type {type(value).__name__}; give an array of numbers, "
            "or a scalar with a size, such as numpy.int32(5)"
        )
    array: Array = np.asarray(value, value.dtype.newbyteorder("="))
    return array if array.flags.forc else array.copy()


def layout(array: Array) -> Any:
    return "F" if array.flags.fnc else "C"


def like(value: Any, array: Array, data: Any) -> Any:
    """A copy of `data`, shaped as `array`, in the package that `value` is from."""
    order = layout(array)
    copy = np.frombuffer(data, array.dtype).reshape(array.shape, order=order).copy(order)
    return copy if _package(value) == "numpy" else sys.modules[_package(value)].asarray(copy)


def element_type(array: Array) -> Record:
    name = {"float16": "half", **_COMPLEX_TYPES}.get(array.dtype.name, array.dtype.name)
    if array.dtype.kind in "biufc" and name not in ("float128", "complex256"):
        return {"Type": name}
    return {"Type": "custom", "TypeSize": array.itemsize}
