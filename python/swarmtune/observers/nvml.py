"""Power, energy and temperature."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable

from .._library import Record, TuningError
from . import BenchmarkObserver

_OBSERVABLES = ("nvml_energy", "nvml_power", "temperature")


class NVMLObserver(BenchmarkObserver):
    """Adds `nvml_energy` (joules a launch), `nvml_power` (watts) or `temperature` (°C) to each result.

    The temperature is that of NVML's GPU number `device`, just after the configuration was timed.
    """

    def __init__(self, observables: Iterable[str], device: int = 0) -> None:
        self.observables, self._device = list(observables), device
        for name in self.observables:
            if name not in _OBSERVABLES:
                raise ValueError(f"observables: swarmtune has {', '.join(_OBSERVABLES)}, but not {name}")

    def observe(self, trial: Record) -> Record:
        readers = {
            "nvml_energy": lambda: trial["energy_j"],
            "nvml_power": lambda: trial["energy_j"] / trial["time_ms"] * 1e3,
            "temperature": self._temperature,
        }
        return {name: readers[name]() for name in self.observables}

    def _temperature(self) -> int:
        nvml, handle, degrees = ctypes.CDLL("libnvidia-ml.so.1"), ctypes.c_void_p(), ctypes.c_uint()
        if (
            nvml.nvmlInit_v2()
            or nvml.nvmlDeviceGetHandleByIndex_v2(self._device, ctypes.byref(handle))
            or nvml.nvmlDeviceGetTemperature(handle, 0, ctypes.byref(degrees))
        ):
            raise TuningError(f"observers: NVML gives no temperature for GPU {self._device}")
        return degrees.value
