"""libswarmtune-tuner, whose contract is swarmtune/tuner.h."""

from __future__ import annotations

import ctypes
import enum
import functools
import json
import math
import os
import re
import signal
import threading
import warnings
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_size_t, c_void_p
from typing import Any

Record = dict[str, Any]
FilePath = str | os.PathLike[str]

PREFIX = os.path.join(os.path.dirname(__file__), "native")  # a wheel has the installed files there

_IDLE_SECONDS = 10  # for which workers wait for the next call
_LISTENER = ctypes.CFUNCTYPE(None, c_void_p, c_int, c_char_p, c_void_p)
# The result, then the arguments that follow the tuner.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "new": (c_void_p,),
    "free": (None,),
    "add_file": (None, c_char_p, c_void_p, c_size_t),
    "set": (None, c_char_p, c_char_p),
    "tune": (c_int,),
    "predict": (c_int,),
    "run": (c_int,),
    "query": (c_int, c_char_p),
    "result": (c_char_p,),
    "error": (c_char_p,),
    "output": (c_void_p, c_size_t, POINTER(c_size_t)),
    "number": (c_double, c_char_p),
    "text": (c_char_p, c_char_p),
    "listen": (None, _LISTENER, c_void_p),
    "cancel": (None,),
    "reject": (None, c_char_p),
    "report": (None, c_char_p, c_double),
    "ask": (c_bool,),
    "tell": (None, c_double),
    "status": (c_int,),
}
# Python's callers have no default configuration, and choose what is checked.
_NEEDLESS_WARNINGS = "the default configuration|no argument is an output|the best is not verified"

Status = enum.IntEnum("Status", ["OK", "BAD_INPUT", "NO_ANSWER", "MACHINE", "CANCELLED"], start=0)
Event = enum.IntEnum("Event", ["NOTE", "PROGRESS", "OUTPUTS", "TIMED", "TRIAL"], start=0)


class TuningError(RuntimeError):
    """No configuration works, or the machine has failed. Bad input raises ValueError or TypeError."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C. `results` has what was measured until then, which is also in the database."""

    results: list[Record]


def _without_document(message: str) -> str:
    message = message.replace("but the file gives", "but the call gives")
    return re.sub(r"/\(memory\)/(.*?\.json: (KernelSpecification\S* )?)?", "", message)


@functools.cache
def _function(name: str) -> Any:
    packaged = os.path.join(PREFIX, "lib", "libswarmtune-tuner.so.0")
    path = packaged if os.path.exists(packaged) else os.path.basename(packaged)
    function = ctypes.CDLL(os.environ.get("SWARMTUNE_LIBRARY", path))["swt_tuner_" + name]
    function.restype, *arguments = _SIGNATURES[name]
    function.argtypes = [c_void_p, *arguments]
    return function


class Tuner:
    """An SwtTuner, for a `with` statement. Options that are None are left out."""

    def __init__(self, problem: Record | FilePath | None, **options: object) -> None:
        text = json.dumps(problem) if isinstance(problem, dict) else problem and os.path.abspath(problem)
        self._handle = _function("new")(text and os.fsencode(text))
        self._raised: BaseException | None = None
        self.handlers: dict[Event, Callable[[Record], object]] = {}
        self._listener = _LISTENER(self._hear)
        self.call("listen", self._listener, None)
        for option, value in options.items():
            self.set(option, value)

    def __enter__(self) -> Tuner:  # noqa: PYI034 (Self needs Python 3.11)
        return self

    def __exit__(self, *_: object) -> None:
        self.call("free")

    def call(self, name: str, *arguments: object) -> Any:
        encoded = (os.fsencode(item) if isinstance(item, str) else item for item in arguments)
        return _function(name)(self._handle, *encoded)

    def set(self, option: str, value: object) -> None:
        if value is not None:
            self.call("set", option, os.fspath(value) if isinstance(value, os.PathLike) else str(value))

    def work(self, name: str, *arguments: object) -> Record:
        """Does a command's work. Ctrl-C or a handler's exception cancels it, and is raised afterwards.

        An exception cannot pass through C, so Ctrl-C must not raise one while a handler runs.
        """
        catches = (
            threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        )
        if catches:
            signal.signal(signal.SIGINT, lambda *_: self._stop(KeyboardInterrupt()))
        try:
            self.call(name, *arguments)
        finally:
            if catches:
                signal.signal(signal.SIGINT, signal.default_int_handler)
        return self.result()

    def check(self) -> None:
        """Raises what has gone wrong, if anything."""
        if self._raised:
            raise self._raised
        status = self.call("status")
        if status:
            message = _without_document(self.call("error").decode(errors="replace"))
            raise (ValueError if status == Status.BAD_INPUT else TuningError)(message)

    def result(self) -> Record:
        self.check()
        result: Record = json.loads((self.call("result") or b"{}").decode(errors="replace"))
        return result

    def value(self, name: str) -> float | str:
        """A parameter of the configuration at hand."""
        number: float = self.call("number", name)
        return self.call("text", name).decode() if math.isnan(number) else number

    def output(self, argument: int) -> ctypes.Array[ctypes.c_char]:
        """A view, which is valid until the handler returns or the tuner is freed."""
        size = c_size_t()
        address = self.call("output", argument, ctypes.byref(size))
        return (ctypes.c_char * size.value).from_address(address)

    def _stop(self, reason: BaseException) -> None:
        self._raised = self._raised or reason
        self.call("cancel")

    def _hear(self, _tuner: int, event: int, encoded: bytes, _data: int) -> None:
        try:
            text = encoded.decode(errors="replace")
            if event == Event.NOTE:
                if text.startswith("warning: ") and not re.search(_NEEDLESS_WARNINGS, text):
                    warnings.warn(_without_document(text.removeprefix("warning: ")), stacklevel=1)
            elif event in self.handlers and not isinstance(self._raised, Exception):
                self.handlers[Event(event)](json.loads(text))
        except BaseException as error:  # noqa: BLE001 (raised by `check`)
            if event == Event.OUTPUTS:
                self.call("reject", f"verify raised {error!r}")
            self._stop(error)


class _Hold:
    """Keeps the workers until it is released, at the latest on exit."""

    def __init__(self) -> None:
        self.environment = dict(os.environ)  # which may choose their device
        self._free = weakref.finalize(self, Tuner(None, **{"keep-workers": 1}).call, "free")
        self.timer = threading.Timer(_IDLE_SECONDS, self.release)
        self.timer.daemon = True

    def release(self) -> None:
        self.timer.cancel()
        self._free()


_idle: list[_Hold] = []


@contextmanager
def keep_workers() -> Iterator[None]:
    """Leaves the workers, with their device and their builds, to a call that follows soon."""
    earlier, _idle[:] = _idle[:], []
    for former in earlier:
        if former.environment != os.environ:
            former.release()
    hold = _Hold()
    for former in earlier:
        former.release()
    try:
        yield
    finally:
        _idle.append(hold)
        hold.timer.start()
