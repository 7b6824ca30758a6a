"""Parameters and restrictions as a T1 ConfigurationSpace.

Expressions go to the engine as they are. It cannot call Python, so a callable is evaluated beforehand for
each configuration, and its answers are written as a decision tree.
"""

from __future__ import annotations

import copy
import functools
import inspect
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from ._library import Record

Restriction = str | Callable[..., object]
Restrictions = Restriction | Iterable[Restriction] | None
Test = tuple[Iterable[str], Callable[[Record], object]]  # with the parameters that it reads
Rows = list[tuple[Record, str]]

_VISIT_LIMIT = 5_000_000


def substitute(text: str, config: Mapping[str, object]) -> str:
    """Replaces the names of parameters by their values."""
    return re.sub(r"\w+", lambda word: str(config.get(word[0], word[0])), text)


def _plain(value: object) -> object:
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, (int, float, str)) else str(value)


def _parameter(name: str, values: list[object]) -> Record:
    kinds = {type(value) for value in values}
    kind = kinds.pop().__name__ if kinds in ({int}, {float}, {bool}) else "string"
    return {"Name": name, "Type": kind, "Values": values}


def _passes(test: Test, config: Record) -> bool:
    try:
        return bool(test[1](config))
    except ZeroDivisionError:
        return False


class Space:
    def __init__(self, parameters: Mapping[str, Iterable[Any]], restrictions: Restrictions = None) -> None:
        self.values: dict[str, dict[object, Any]] = {}  # the caller's, by the engine's
        for name, values in parameters.items():
            if isinstance(values, str) or not isinstance(values, Iterable):
                raise TypeError(f"the parameter {name!r} needs a list of values, not {values!r}")
            self.values[name] = {
                _plain(value): value.item() if isinstance(value, np.generic) else value for value in values
            }
            if not self.values[name]:
                raise ValueError(f"the parameter {name!r} has no values")
        if isinstance(restrictions, str) or callable(restrictions):
            restrictions = [restrictions]
        self._expressions: list[str] = []
        self._tests: list[Test] = []
        self._indexed: dict[str, str] = {}  # a parameter's name to that of a hidden one, its position
        for restriction in restrictions or ():
            self.restrict(restriction)

    def restrict(self, restriction: Restriction) -> None:
        """A callable takes parameters by their names, or a dict of all, or all in their order."""
        if isinstance(restriction, str):
            self._expressions.append(re.sub(r"""\w+\[['"](\w+)['"]\]""", r"\1", restriction).strip())
            return
        if not callable(restriction):
            raise TypeError(f"restrictions: {restriction!r} is neither a string nor a callable")
        names = list(inspect.signature(restriction).parameters)
        if all(name in self.values for name in names):
            self._tests.append((names, lambda config: restriction(**{name: config[name] for name in names})))
        elif len(names) == 1 and not str(inspect.signature(restriction)).startswith("(*"):
            self._tests.append((self.values, lambda config: restriction(dict(config))))
        else:
            self._tests.append((self.values, lambda config: restriction(*config.values())))

    def narrowed(self, fixed: Mapping[str, object]) -> Space:
        """A copy in which some parameters have one value."""
        space = copy.copy(self)
        space.values = self.values | {name: {_plain(value): value} for name, value in fixed.items()}
        space._indexed = {}
        return space

    def expression(
        self, function: Callable[[Record], object], configs: Iterable[Record] | None = None
    ) -> str:
        """An expression with the function's value in each of the configurations, or of the valid ones."""
        rows = [(config, repr(function(dict(config)))) for config in configs or self.valid()]
        return self._tree(rows, lambda name, values, yes, no: f"({yes} if {name} in {values} else {no})")

    def source(self, function: Callable[[Record], str]) -> str:
        """Code that the preprocessor reduces to the function's text for each valid configuration."""

        def choose(name: str, values: list[object], yes: str, no: str) -> str:
            if "loop_unroll_factor" in name or any(type(value) is not int for value in self.values[name]):
                values = [list(self.values[name]).index(value) for value in values]
                name = self._indexed.setdefault(name, "swarmtune_position_" + name)
            return f"#if {' || '.join(f'{name} == {value}' for value in values)}\n{yes}\n#else\n{no}\n#endif"

        return self._tree([(config, function(dict(config))) for config in self.valid()], choose) + "\n"

    def _tree(self, rows: Rows, choose: Callable[[str, list[object], str, str], str], depth: int = 0) -> str:
        if not rows:
            raise ValueError("no configuration meets the restrictions")
        if all(text == rows[0][1] for _, text in rows):
            return rows[0][1]
        name = list(rows[0][0])[depth]
        groups: dict[object, Rows] = {}
        for row in rows:
            groups.setdefault(_plain(row[0][name]), []).append(row)
        branches: dict[str, list[object]] = {}
        for value, group in groups.items():
            branches.setdefault(self._tree(group, choose, depth + 1), []).append(value)

        def halve(texts: list[str]) -> str:
            if len(texts) == 1:
                return texts[0]
            first, second = texts[: len(texts) // 2], texts[len(texts) // 2 :]
            return choose(
                name, [value for text in first for value in branches[text]], halve(first), halve(second)
            )

        return halve(list(branches))

    def config(self, found: Mapping[str, object]) -> Record:
        """The caller's values for a configuration that the engine reports."""
        return {name: values[found[name]] for name, values in self.values.items()}

    def position(self, config: Mapping[str, object]) -> tuple[int, ...]:
        """Sorts configurations as nested loops over the parameters would give them."""
        return tuple(list(values).index(_plain(config[name])) for name, values in self.values.items())

    def valid(self) -> Iterator[Record]:
        return self._walk(self.values, self._tests)

    def _walk(self, wanted: Iterable[str], callables: list[Test]) -> Iterator[Record]:
        """Sets the wanted parameters in turn, and tests each restriction once those that it reads are set."""
        names = [name for name in self.values if name in wanted]
        tests: list[list[Test]] = [[] for _ in range(len(names) + 1)]
        for test in [*map(self._compile, self._expressions), *callables]:
            if set(test[0]) <= set(names):
                tests[max((names.index(name) + 1 for name in test[0]), default=0)].append(test)
        visits = iter(range(_VISIT_LIMIT))

        def extend(config: Record) -> Iterator[Record]:
            if next(visits, None) is None:
                raise ValueError(f"a callable would be given over {_VISIT_LIMIT} configurations; use strings")
            if not all(_passes(test, config) for test in tests[len(config)]):
                return
            if len(config) == len(names):
                yield config
                return
            name = names[len(config)]
            for value in self.values[name].values():
                yield from extend({**config, name: value})

        return extend({})

    def _compile(self, expression: str) -> Test:
        code = compile(expression, "restrictions", "eval")
        read = self.values.keys() & re.findall(r"\w+", expression)
        return read, lambda config: eval(code, {"math": math, **config})

    def document(self) -> Record:
        parameters = [_parameter(name, list(values)) for name, values in self.values.items()]
        conditions = list(self._expressions)
        for count, test in enumerate(self._tests):
            configs = self._walk(test[0], self._tests[:count])
            conditions.append(self.expression(functools.partial(_passes, test), configs))
        for name, position in self._indexed.items():
            parameters.append(_parameter(position, list(range(len(self.values[name])))))
            conditions.append(f"{name} == {list(self.values[name])}[{position}]")
        return {"TuningParameters": parameters, "Conditions": conditions}
