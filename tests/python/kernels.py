"""tune_kernel and run_kernel, on the real OpenCL driver."""

import io
import json
import os
import signal
import tempfile
import unittest
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np

import swarmtune
from swarmtune import file_utils, util
from swarmtune.accuracy import AccuracyObserver, TunablePrecision
from swarmtune.kernelbuilder import PythonKernel
from swarmtune.observers import BenchmarkObserver

ADD = """
__kernel void add(__global float *sums, __global const float *terms, float factor, int n) {
    int i = get_global_id(0);
#if FAULT == 2
    *(volatile __global int *)(size_t)(n - 100) = 1;
#elif FAULT == 3
    no such thing;
#endif
    if (i < n)
        sums[i] += factor * terms[i] + (FAULT == 1);
}"""
SHAPE = """
__kernel void shape(__global int *out) {
    out[0] = get_num_groups(0), out[1] = get_local_size(0), out[2] = get_num_groups(1), out[3] = VALUE;
}"""


def workers() -> set[str]:
    """The child processes of all threads."""
    return {
        child for path in Path("/proc/self/task").glob("*/children") for child in path.read_text().split()
    }


class Kernels(unittest.TestCase):
    def setUp(self) -> None:
        self.sums, self.terms = np.random.default_rng(1).random((2, 100), np.float32)
        self.arguments = [self.sums, self.terms, np.float32(2), np.int32(100)]
        self.answer = [self.sums + 2 * self.terms.astype(float), None, None, None]
        stack = ExitStack()
        self.addCleanup(stack.close)
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))

    def tune(self, sizes: list[int], faults: tuple[int, ...] = (0,), **options: Any) -> Any:
        options = {"quiet": True, "workers": 1, "database": ":memory:", **options}
        parameters = {"block_size_x": sizes, "FAULT": faults}
        return swarmtune.tune_kernel("add", ADD, 100, self.arguments, parameters, **options)

    def test_results_and_storage(self) -> None:
        before, database = self.sums.copy(), self.folder / "results.db"
        metrics = {"width": "block_size_x * 2", "GB/s": lambda p: p["width"] + 1e-9 / p["time"]}
        results, run = self.tune(
            [8, 4, 16, 1 << 20],
            restrictions=lambda p: p["block_size_x"] != 16,
            answer=self.answer,
            metrics=metrics,
            objective="GB/s",
            iterations=3,
            database=database,
        )
        self.assertEqual(
            [(r["block_size_x"], r["width"], len(r["times"])) for r in results], [(8, 16, 3), (4, 8, 3)]
        )
        self.assertIs(run["best_config"], results[0])
        np.testing.assert_array_equal(self.sums, before)
        self.assertEqual(swarmtune.best("add", database=database), {"block_size_x": 8, "FAULT": 0})
        file_utils.store_output_file(self.folder / "t4", results, ["block_size_x"])
        entry = json.loads((self.folder / "t4.json").read_text())["results"][1]
        self.assertEqual((entry["configuration"], entry["invalidity"]), ({"block_size_x": 4}, "correct"))

    def test_failures_are_results(self) -> None:
        with self.assertWarnsRegex(UserWarning, "3 of 4 configurations failed"):
            results, run = self.tune([4], (1, 2, 3, 0), answer=self.answer)
        self.assertEqual(
            [r.get("status") for r in results], ["wrong_result", "crashed", "build_failed", None]
        )
        self.assertIsInstance(results[2]["__error__"], util.CompilationFailedConfig)
        self.assertEqual(run["best_config"]["FAULT"], 0)
        with self.assertRaisesRegex(swarmtune.TuningError, "such"):
            self.tune([4], (3,))

    def test_verify(self) -> None:
        def verify(answer: Any, outputs: Any, atol: float) -> bool:
            self.assertEqual(outputs[1:], [None] * 3)
            return np.allclose(answer[0], outputs[0], atol=atol)

        with self.assertWarnsRegex(UserWarning, "verify returned false"):
            results, _ = self.tune([4], (1, 0), answer=self.answer, verify=verify)
        self.assertEqual(["time" in result for result in results], [False, True])
        with self.assertRaises(ZeroDivisionError):
            self.tune([4], verify=lambda *_: 1 / 0)

    def test_callables_and_defines(self) -> None:
        seen = []
        swarmtune.tune_kernel(
            "shape",
            lambda p: SHAPE.replace("VALUE", f"{len(p['word'])} + EXTRA"),
            lambda p: (10 * p["width"], 3),
            [np.zeros(4, np.int32)],
            {"width": np.array([2, 4]), "word": ["a", "bb"]},
            grid_div_x=["width / 2", lambda p: len(p["word"])],
            restrictions=["width > 0", lambda word, width: (word, width) != ("a", 4)],
            defines={"EXTRA": "100 * width"},
            block_size_names=["width"],
            verify=lambda _, outputs: seen.append(outputs[0].tolist()) or True,  # type: ignore[func-returns-value]
            quiet=True,
            workers=1,
        )
        self.assertEqual(sorted(seen), [[10, 2, 3, 202], [10, 4, 3, 402], [20, 2, 3, 201]])

    def test_interrupt_then_cache(self) -> None:
        cache = self.folder / "cache"
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it

        def interrupt(result: Any) -> int:
            if result["block_size_x"] == 2:
                os.kill(os.getpid(), signal.SIGINT)
            return 1

        with self.assertRaises(swarmtune.Interrupted) as caught:
            self.tune([1, 2, 4], cache=cache, metrics={"one": interrupt})
        first = caught.exception.results[0]
        results, _ = self.tune([1, 2, 4], cache=cache)
        self.assertEqual((len(results), results[0]), (3, first))
        self.assertEqual(self.tune([1, 2, 4], cache=cache)[0], results)
        file = cache.with_suffix(".json")
        document = json.loads(file.read_text())
        document["cache"]["1,0"]["time"], document["cache"]["2,0"]["time"] = float("nan"), None
        file.write_text(json.dumps(document))
        self.assertEqual(self.tune([1, 2, 4], cache=cache)[1]["best_config"]["block_size_x"], 4)
        with self.assertRaisesRegex(ValueError, "is for the problem_size 100, not 7"):
            swarmtune.tune_kernel("add", ADD, 7, self.arguments, {"block_size_x": [1]}, cache=cache)
        file.write_text(json.dumps(document)[:-9])
        with self.assertRaisesRegex(ValueError, "cache.json is not JSON.*column"):
            self.tune([1], cache=cache)

    def test_run_kernel(self) -> None:
        (self.folder / "add.cl").write_text('#include "body.h"')
        (self.folder / "body.h").write_text(ADD)
        sums = np.asfortranarray(self.sums.reshape(4, 25))
        terms = np.repeat(self.terms, 2).astype(">f4")[::2]
        arguments = [sums, terms, *self.arguments[2:]]
        outputs = swarmtune.run_kernel("add", self.folder / "add.cl", 100, arguments, {"FAULT": 0})
        np.testing.assert_allclose(outputs[0], sums + 2 * self.terms.reshape(4, 25, order="F"), 1e-6)
        np.testing.assert_array_equal(outputs[1], self.terms)
        add = PythonKernel("add", ADD, 100, self.arguments, {"FAULT": 0}, outputs=[True, False, False, True])
        np.testing.assert_allclose(add(*self.arguments), [self.sums + 2 * self.terms], 1e-6)

    def test_precision_and_its_error(self) -> None:
        values = np.array([0.5, 0.1, 1 / 3, 3])
        results, run = swarmtune.tune_kernel(
            "twice",
            "__kernel void twice(__global real *a) { a[get_global_id(0)] *= 2; }",
            4,
            [TunablePrecision("real", values)],
            {"block_size_x": [4], "real": ["float", "double"]},
            answer=[2 * values],
            observers=[AccuracyObserver("max"), AccuracyObserver(lambda _, found: found.itemsize, "bytes")],
            objective="bytes",
            objective_higher_is_better=True,
            quiet=True,
            workers=1,
        )
        lost = 2 * np.abs(values - values.astype(np.float32)).max()
        self.assertEqual([(r["error"], r["bytes"]) for r in results], [(lost, 4), (0, 8)])
        self.assertEqual(run["best_config"]["real"], "double")

    def test_other_strategies_keep_their_budget(self) -> None:
        with self.assertWarnsRegex(UserWarning, "replaced by 'swarm'"):
            results, _ = self.tune([1, 2, 4], strategy="bayes_opt", strategy_options={"max_fevals": 2})
        self.assertEqual(len(results), 2)
        with self.assertRaisesRegex(ValueError, "popsize"):
            self.tune([4], strategy="genetic_algorithm", strategy_options={"popsize": 5, "max_fevals": 2})

    def test_prediction(self) -> None:
        shared: dict[str, Any] = {"database": self.folder / "db", "metrics": {"cost": "1 / block_size_x"}}
        shared["objective"] = "cost"
        self.tune([2, 4], answer=self.answer, **shared)
        ones = np.ones(200, np.float32)
        arguments, parameters = (
            [ones, ones, np.float32(2), np.int32(200)],
            {"block_size_x": [2, 4], "FAULT": [0]},
        )
        shared["answer"] = [3 * ones, None, None, None]
        _, run = swarmtune.tune_kernel("add", ADD, 200, arguments, parameters, strategy="predict", **shared)
        self.assertEqual((run["source"], run["best_config"]), ("predicted", {"block_size_x": 4, "FAULT": 0}))

    def test_progress(self) -> None:
        class Terminal(io.StringIO):
            def isatty(self) -> bool:
                return True

        notebook = {"ipykernel": mock.Mock()}
        for output, modules in (Terminal(), {}), (io.StringIO(), notebook):
            with redirect_stdout(output), mock.patch.dict("sys.modules", modules):
                self.tune([2, 4, 1 << 20], quiet=False, metrics={"GB/s": "block_size_x"}, objective="GB/s")
            self.assertRegex(output.getvalue(), r"\r3 of 3 configurations, the best GB/s 4 *\n\nThe best")

    def test_workers_serve_the_next_call_but_no_forked_child(self) -> None:
        def is_right(factor: int) -> bool:
            self.arguments[1] = factor * self.terms
            sums = swarmtune.run_kernel("add", ADD, 100, self.arguments, {"FAULT": 0})[0]
            return np.allclose(sums, self.sums + 2 * factor * self.terms)

        self.assertTrue(is_right(1))
        kept = workers()
        child = os.fork()
        if not child:
            os._exit(not (is_right(2) and workers()))
        self.assertEqual(os.waitpid(child, 0)[1], 0)
        self.assertTrue(is_right(3))
        self.assertTrue(kept and workers() == kept)
        with mock.patch.dict(os.environ, CUDA_VISIBLE_DEVICES="1"):
            self.assertTrue(is_right(4) and not workers() & kept)

    def test_refusals_name_the_argument(self) -> None:
        refused = {
            "texmem_args": {"image": self.sums},
            "lang": "C",
            "observers": [BenchmarkObserver()],
            "strategy": "guess",
            "strategy_options": {"popsize": 3},
            "objective": "GB/s",
            "answer": [self.sums.astype(np.float16), None, None, None],
            "restrictions": [3],
            "grid_div_x": [1.5],
        }
        for name, value in refused.items():
            with self.subTest(name), self.assertRaisesRegex((ValueError, TypeError), name):
                self.tune([4], **{name: value})  # type: ignore[arg-type]
        with self.assertRaisesRegex(ValueError, "nvml_gr_clock"):
            swarmtune.tune_kernel("add", ADD, 100, self.arguments, {"nvml_gr_clock": [1000]})
        with self.assertRaisesRegex(ValueError, "'time' is a key"):
            self.tune([4], metrics={"time": "1"})
        self.arguments[1] = self.terms.astype(float)
        with self.assertRaisesRegex(ValueError, "'argument_1' is double, but .* of float"):
            self.tune([4])
        self.arguments[3] = 100
        with self.assertRaisesRegex(TypeError, r"arguments\[3\]"):
            self.tune([4])


unittest.main()
