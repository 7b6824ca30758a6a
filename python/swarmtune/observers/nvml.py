"""Power, energy, temperature and clocks."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable

from .._library import Record, TuningError
from . import BenchmarkObserver

_OF_ENERGY = ("nvml_energy", "nvml_power")
_SENSORS = {
    "temperature": ("nvmlDeviceGetTemperature", 0),
    "core_freq": ("nvmlDeviceGetClockInfo", 0),
    "mem_freq": ("nvmlDeviceGetClockInfo", 2),
}


class NVMLObserver(BenchmarkObserver):
    """Adds `nvml_energy` (joules a launch) or `nvml_power` (watts) to each result.

    `temperature` (°C), `core_freq` and `mem_freq` (MHz) are those of NVML's GPU number `device`, just after
    the configuration was timed.
    """

    def __init__(self, observables: Iterable[str], device: int = 0) -> None:
        self.observables, self._device = list(observables), device
        self.needs_energy = any(name in _OF_ENERGY for name in self.observables)
        for name in set(self.observables) - {*_OF_ENERGY, *_SENSORS}:
            raise ValueError(
                f"observables: swarmtune has {', '.join([*_OF_ENERGY, *_SENSORS])}, but not {name}"
            )

    def observe(self, trial: Record) -> Record:
        joules = trial["energy_j"] if self.needs_energy else 0
        known = {"nvml_energy": joules, "nvml_power": joules / trial["time_ms"] * 1e3}
        return {name: known[name] if name in known else self._read(name) for name in self.observables}

    def _read(self, name: str) -> int:
        nvml, handle, value = ctypes.CDLL("libnvidia-ml.so.1"), ctypes.c_void_p(), ctypes.c_uint()
        function, sensor = _SENSORS[name]
        if (
            nvml.nvmlInit_v2()
            or nvml.nvmlDeviceGetHandleByIndex_v2(self._device, ctypes.byref(handle))
            or nvml[function](handle, sensor, ctypes.byref(value))
        ):
            raise TuningError(f"observers: NVML gives no {name} for GPU {self._device}")
        return value.value
