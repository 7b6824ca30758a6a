"""Kernel Tuner's cache file."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterable

from ._library import FilePath, Record
from .util import NpEncoder, restore_error

_SAVE_SECONDS = 5


class Cache:
    """`header` says what is tuned. A file that says otherwise is refused, and stays as it is."""

    def __init__(self, path: FilePath, names: Iterable[str], header: Record) -> None:
        self._path = os.fspath(path).removesuffix(".json") + ".json"
        self._names = list(names)
        self._saved = time.monotonic()
        self._document = self._read() if os.path.exists(self._path) else {"cache": {}}
        self.entries: dict[str, Record] = self._document.pop("cache")
        for entry in self.entries.values():
            restore_error(entry)
        self.expect({**header, "tune_params_keys": self._names})

    def _read(self) -> Record:
        with open(self._path, encoding="utf-8-sig") as file:
            text = file.read().strip()
        try:
            document = json.loads(text or '{"cache": {}}')
        except ValueError as error:
            try:  # Kernel Tuner leaves the file open when it is interrupted
                document = json.loads(text.removesuffix(",") + "}}")
            except ValueError:
                raise ValueError(f"cache: {self._path} is not JSON: {error}") from None
        if isinstance(document, dict) and isinstance(document.get("cache"), dict):
            return document
        raise ValueError(f'cache: {self._path} is not a cache file, as it has no "cache"')

    def expect(self, header: Record) -> None:
        for key, value in json.loads(json.dumps(header, cls=NpEncoder)).items():
            found = self._document.setdefault(key, value)
            if found not in (value, [value]) and [found] != value:
                raise ValueError(f"cache: {self._path} is for the {key} {found}, not {value}")

    def describe(self, header: Record) -> None:
        """Sets what may differ from run to run."""
        self._document.update(header)

    def key(self, config: Record) -> str:
        return ",".join(str(config[name]) for name in self._names)

    def add(self, result: Record) -> None:
        self.entries[self.key(result)] = result
        if time.monotonic() - self._saved > _SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        with open(self._path + ".new", "w", encoding="utf-8") as file:
            json.dump({**self._document, "cache": self.entries}, file, cls=NpEncoder, indent=1)
        os.replace(file.name, self._path)
        self._saved = time.monotonic()
