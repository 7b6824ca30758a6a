"""What a run shows while it works."""

from __future__ import annotations

import sys


class Progress:
    """One line that is rewritten in a terminal or a notebook. Elsewhere, a line for each configuration."""

    def __init__(self, quiet: bool, verbose: bool, objective: str, is_maximised: bool = False) -> None:
        is_watched = sys.stdout.isatty() or "ipykernel" in sys.modules
        self._rewrites = not quiet and is_watched and not verbose
        self._lists = not quiet and not self._rewrites
        self._objective, self._choose = objective, max if is_maximised else min
        self._best: float | None = None
        self._count, self._shown = 0, ""
        self.expected: int | None = None

    def count(self, line: str | None, value: float | None) -> None:
        """A configuration is done. One that failed has no value."""
        self._count += 1
        if value is not None:
            self._best = value if self._best is None else self._choose(value, self._best)
        if self._lists and line:
            print(line, flush=True)

    def show(self) -> None:
        if self._rewrites:
            line = f"{self._count}{f' of {self.expected}' if self.expected else ''} configurations"
            if self._best is not None:
                line += f", the best {self._objective} {self._best:.4g}{' ms' * (self._objective == 'time')}"
            if line != self._shown:
                print("\r" + line.ljust(len(self._shown)), end="", flush=True)
            self._shown = line

    def end(self) -> None:
        if self._rewrites and (self._shown or self._count):
            self.show()
            print()
