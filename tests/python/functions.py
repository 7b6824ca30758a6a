"""Tuning Python functions, and reading what is stored."""

import importlib.util
import itertools
import random
import time
import unittest
from typing import Any

import swarmtune


class Functions(unittest.TestCase):
    def test_a_second_call_searches_no_more(self) -> None:
        calls = []

        def bowl(x: int, kind: str) -> float:
            calls.append(x)
            return 1 + (x - 3) ** 2 + len(kind)

        parameters: dict[str, Any] = {"x": range(6), "kind": ["long", "a"]}
        for _ in range(2):
            best = swarmtune.tune(bowl, parameters, "x != 5", returns_cost=True, name="bowl", quiet=True)
            self.assertEqual((best, len(calls)), ({"x": 3, "kind": "a"}, 10))
        self.assertEqual(swarmtune.best("bowl"), best)
        with self.assertRaisesRegex(LookupError, "nothing is stored"):
            swarmtune.best("bowl' OR '1")
        if importlib.util.find_spec("pandas"):
            frame = swarmtune.results("bowl")
            self.assertEqual((len(frame), frame.x[frame.time_ms.idxmin()]), (10, 3))

    def test_failures(self) -> None:
        with self.assertWarnsRegex(UserWarning, "ValueError"):
            best = swarmtune.tune(lambda delay: time.sleep(delay), {"delay": [-1, 0]}, quiet=True)
        self.assertEqual(best, {"delay": 0})
        with self.assertRaises(swarmtune.TuningError) as caught:
            swarmtune.tune(lambda x: x / 0, {"x": [1, 2]}, quiet=True)
        self.assertIsInstance(caught.exception.__cause__, ZeroDivisionError)

    def test_any_callable_restricts_exactly(self) -> None:
        parameters: dict[str, Any] = {
            "a": [-1, 0, 7],
            "b": [0.5, 2.0],
            "c": ["it's", "7", (1, 2)],
            "d": [False, True],
        }
        for seed in range(10):
            allowed = random.Random(seed).sample(list(itertools.product(*parameters.values())), 1 + 3 * seed)
            seen: list[Any] = []

            def note(seen: list[Any] = seen, **config: Any) -> int:
                seen.append(tuple(config.values()))
                return 1

            def is_allowed(*values: Any, allowed: list[Any] = allowed) -> bool:
                return values in allowed

            options: dict[str, Any] = {"strategy": "exhaustive", "quiet": True}
            swarmtune.tune(note, parameters, is_allowed, returns_cost=True, **options)
            self.assertCountEqual(map(repr, seen), map(repr, allowed))


unittest.main()
