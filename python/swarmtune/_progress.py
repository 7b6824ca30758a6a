"""What a run shows while it works."""

from __future__ import annotations

import sys


class Progress:
    """One line that is rewritten in a terminal or a notebook. Elsewhere, a line for each trial."""

    def __init__(self, quiet: bool, verbose: bool = False) -> None:
        is_watched = sys.stdout.isatty() or "ipykernel" in sys.modules
        self._rewrites = not quiet and is_watched and not verbose
        self._lists = not quiet and not self._rewrites
        self._width = 0

    def trial(self, line: str) -> None:
        if self._lists:
            print(line, flush=True)

    def status(self, count: int, expected: int | None, best: float | None, unit: str = " ms") -> None:
        if self._rewrites:
            line = f"{count} of {expected} configurations" if expected else f"{count} configurations"
            line += "" if best is None else f", the best {best:.4g}{unit}"
            print("\r" + line.ljust(self._width), end="", flush=True)
            self._width = len(line)

    def end(self) -> None:
        if self._width:
            print()
