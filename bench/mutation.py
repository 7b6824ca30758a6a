#!/usr/bin/env python3
"""Plants bugs in kernels, and counts those that swarmtune and Kernel Tuner catch. Needs pyopencl and kernel_tuner.

A kernel in mutation/ starts with its launch and its arguments: their ordinary data and, after `|`, a constant.
A line `//@ KIND: OLD => NEW` makes a variant of the code line above it; the parameter VARIANT chooses one. The kind
`right` keeps the result. An `unsafe` variant may leave its buffers or hang, and runs on PoCL only.

Whether a variant changes the output is found with pyopencl, on the ordinary data. Both tuners then get each of

files     the ordinary data
constant  the constants
drafted   the fills and scalars that `swarmtune init` writes, with the sizes and the launch put right

swarmtune has its default checks. `tune` spends some on its leader alone, so the variants that it accepts go through
`measure`, which spends them on all; bugs that are caught only then are also counted apart.

Kernel Tuner has the original's outputs as `answer`, and the least `atol`, from its
default up in steps of ten, that passes the right variants. Its random fills have the same distributions.
"""

import argparse
import contextlib
import hashlib
import json
import multiprocessing
import os
import re
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import kernel_tuner
import numpy
import pyopencl

KERNELS = Path(__file__).resolve().with_suffix("")
DATA = ["files", "constant", "drafted"]
REALS = {"half": "float16", "float": "float32", "double": "float64"}
TOLERANCES = {"float16": 1e-2, "float32": 1e-4, "float64": 1e-10}  # as docs/verification.md states them
ACCESS = {"in": "ReadOnly", "out": "WriteOnly", "inout": "ReadWrite"}
MARGIN = 4096  # elements before and after a buffer, to show stray writes
RACES = ("atomics", "barriers")
RACE_LAUNCHES = 200  # at most, since a race may show rarely
UNSAFE_SECONDS = 20

Json = dict[str, Any]
Place = tuple[int, int]  # of a platform, and of a device in it


@dataclass
class Variant:
    number: int
    kind: str
    is_unsafe: bool
    text: str


@dataclass
class Argument:
    role: str
    name: str
    type: str
    data: Any
    constant: str | None


@dataclass
class Kernel:
    name: str
    source: str
    items: list[int]
    group: list[int]
    arguments: list[Argument]
    variants: list[Variant]


@dataclass
class Outcome:
    data: str
    kind: str
    changes: bool
    status: str  # swarmtune's, or "refused"
    wins: bool
    peer_rejects: bool
    needs_lead: bool  # it is rejected only where it is the fastest


def plant(path: Path, with_unsafe: bool) -> tuple[str, list[Variant]]:
    """The source with each variant under an #if."""
    source, variants, number = "", [], 0
    for line, notes in re.findall(r"(.*\n)((?: *//@.*\n)*)", path.read_text()):
        branches = []
        for note in notes.splitlines():
            number += 1
            label, old, new = re.findall(r"//@ (.+?): (.+) => ?(.*)", note)[0]
            if old not in line:
                raise SystemExit(f"{path}: '{old}' is not in '{line.strip()}'")
            kind = label.removesuffix(" unsafe")
            if with_unsafe or kind == label:
                variants.append(Variant(number, kind, kind != label, f"{old} => {new}"))
                branches.append(f"if VARIANT == {number}\n{line.replace(old, new, 1)}")
        source += f"#{'#el'.join(branches)}#else\n{line}#endif\n" if branches else line
    return source, variants


def read_kernel(path: Path, with_unsafe: bool) -> Kernel:
    source, variants = plant(path, with_unsafe)
    random = numpy.random.default_rng(1)
    names = vars(numpy) | {
        name: getattr(random, name) for name in ("normal", "lognormal", "uniform", "integers")
    }
    arguments = []
    pattern = r"^// (in|out|inout|size|value) (\w+) (\w+)(?:\[(\d+)\])? = ([^|\n]+)(?:\| (.+))?$"
    for role, name, kind, count, text, constant in re.findall(pattern, source, re.MULTILINE):
        value, dtype = eval(text, names | {"n": int(count or 0)}), numpy.dtype(REALS.get(kind, kind))
        data = numpy.full(int(count), value).astype(dtype) if count else dtype.type(value)
        arguments.append(Argument(role, name, kind, data, constant or None))
    items, group = ([*map(int, sides.split("x"))] for sides in re.findall(r"launch (\S+) / (\S+)", source)[0])
    return Kernel(re.findall(r"kernel void (\w+)", source)[0], source, items, group, arguments, variants)


def isolated(seconds: float | None, function: Callable[..., Any], *arguments: Any) -> Any:
    """The function's result from a process of its own; None if that crashes or passes the deadline."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=lambda: sender.send(function(*arguments)))
    process.start()
    sender.close()
    result = None
    with contextlib.suppress(EOFError):
        result = receiver.recv() if receiver.poll(seconds) else None
    process.kill()
    process.join()
    if result is None and (seconds is None or process.exitcode == 1):
        raise SystemExit(f"{function.__name__} failed in {Path.cwd()}")
    return result


def judge(function: Callable[..., list[bool]], kernel: Kernel, *arguments: Any) -> list[bool]:
    """The function's verdict on each variant. An unsafe one runs alone, and is wrong if it crashes or hangs."""
    safe = [variant for variant in kernel.variants if not variant.is_unsafe]
    verdicts = iter(isolated(None, function, kernel, safe, *arguments))
    return [
        isolated(UNSAFE_SECONDS, function, kernel, [variant], *arguments) != [False]
        if variant.is_unsafe
        else next(verdicts)
        for variant in kernel.variants
    ]


def cached(key: object, function: Callable[..., Any], *arguments: Any) -> Any:
    path = Path(hashlib.sha256(repr(key).encode()).hexdigest()[:16] + ".cache")
    if not path.exists():
        path.write_text(json.dumps(function(*arguments)))
    return json.loads(path.read_text())


def find_device(name: str) -> tuple[Place, bool]:
    """Where the device is, and whether it is a processor under PoCL."""
    return next(
        (
            (first, second),
            platform.name.startswith("Portable") and bool(device.type & pyopencl.device_type.CPU),
        )
        for first, platform in enumerate(pyopencl.get_platforms())
        for second, device in enumerate(platform.get_devices())
        if device.name.strip() == name
    )


def differs(argument: Argument, expected: Any, result: Any) -> bool:
    """Reals may differ by the tolerance times their size plus the mean size, and by two units in the last place.

    The size of an element that is updated in place is that of its change. The margins must keep every bit.
    """
    inside = slice(MARGIN, -MARGIN)
    allowed = numpy.zeros(len(expected))
    if argument.type in REALS and argument.role != "in":
        size = abs(expected[inside].astype(float) - argument.data)
        allowed[inside] = TOLERANCES[expected.dtype.name] * (size + size.mean())
        allowed[inside] += 2 * numpy.spacing(abs(expected[inside]))
    return not (abs(result.astype(float) - expected) <= allowed).all()


def find_changes(kernel: Kernel, variants: list[Variant], place: Place) -> list[bool]:
    context = pyopencl.Context([pyopencl.get_platforms()[place[0]].get_devices()[place[1]]])
    queue = pyopencl.CommandQueue(context)
    arrays = [argument for argument in kernel.arguments if argument.role in ACCESS]
    starts = [numpy.pad(argument.data, MARGIN, "wrap") for argument in arrays]
    wholes = [pyopencl.Buffer(context, pyopencl.mem_flags.READ_WRITE, start.nbytes) for start in starts]
    views = {
        argument.name: whole.get_sub_region(MARGIN * argument.data.itemsize, argument.data.nbytes)
        for argument, whole in zip(arrays, wholes, strict=True)
    }

    def build(number: int) -> Any:
        return (
            pyopencl.Program(context, f"#define VARIANT {number}\n{kernel.source}").build().all_kernels()[0]
        )

    def launch(code: Any) -> list[Any]:
        results = [start.copy() for start in starts]
        for whole, result in zip(wholes, results, strict=True):
            pyopencl.enqueue_copy(queue, whole, result)
        code(
            queue, kernel.items, kernel.group, *(views.get(each.name, each.data) for each in kernel.arguments)
        )
        for whole, result in zip(wholes, results, strict=True):
            pyopencl.enqueue_copy(queue, result, whole)
        return results

    expected = launch(build(0))
    return [
        any(any(map(differs, arrays, expected, launch(code))) for _ in range(launches))
        for variant in variants
        for code, launches in [(build(variant.number), RACE_LAUNCHES if variant.kind in RACES else 3)]
    ]


def declare(argument: Argument, data: str) -> Json:
    entry: Json = {"Name": argument.name, "Type": argument.type}
    if argument.role not in ACCESS:
        return entry | {"MemoryType": "Scalar", "FillValue": argument.data.item()}
    entry |= {"MemoryType": "Vector", "AccessType": ACCESS[argument.role], "Size": len(argument.data)}
    if not argument.data.any() or (data == "constant" and argument.constant):
        return entry | {"FillType": "Constant", "FillValue": json.loads(argument.constant or "0")}
    numpy.save(argument.name, argument.data)
    return entry | {"FillType": "BinaryRaw", "DataSource": f"{argument.name}.npy"}


def write_problem(kernel: Kernel, data: str, program: str) -> list[Json]:
    """Writes DATA.json, and returns its arguments."""
    entries = [declare(argument, data) for argument in kernel.arguments]
    specification = {"Language": "OpenCL", "KernelName": kernel.name, "KernelFile": "kernel.cl"}
    problem: Json = {"KernelSpecification": specification | {"Arguments": entries}}
    if data == "drafted":
        subprocess.run([program, "init", "kernel.cl", "--force"], capture_output=True, check=True)
        problem = json.loads(Path("kernel.json").read_text())
        for argument, entry in zip(
            kernel.arguments, problem["KernelSpecification"]["Arguments"], strict=True
        ):
            if argument.role in ACCESS:
                entry["Size"] = len(argument.data)
            elif argument.role == "size":
                entry.clear()
                entry |= declare(argument, data)
    size = next(argument.data.item() for argument in kernel.arguments if argument.role == "size")
    problem["KernelSpecification"] |= {
        "ProblemSize": [size],
        "GlobalSize": dict(zip("XYZ", kernel.items, strict=False)),
        "LocalSize": dict(zip("XYZ", kernel.group, strict=False)),
    }
    values = [0] + [variant.number for variant in kernel.variants]
    problem["ConfigurationSpace"] = {
        "TuningParameters": [{"Name": "VARIANT", "Type": "int", "Values": values}]
    }
    Path(f"{data}.json").write_text(json.dumps(problem, indent=1))
    return list(problem["KernelSpecification"]["Arguments"])


def fill(entry: Json, random: Any) -> Any:
    """An argument's data, by the rules of docs/problems.md."""
    dtype = numpy.dtype(REALS.get(entry["Type"], entry["Type"].replace("uchar", "uint8")))
    value = entry.get("FillValue", 0)
    if entry["MemoryType"] == "Scalar":
        return dtype.type(entry["FillValue"])
    count = entry["Size"]
    match entry["FillType"]:
        case "Constant":
            return numpy.full(count, value, dtype)
        case "BinaryRaw":
            return numpy.load(entry["DataSource"])
        case "Random" if dtype.kind == "f" and not value:
            return random.standard_normal(count).astype(dtype)
        case "Random":
            return random.uniform(0, value or 100, count).astype(dtype)
    raise ValueError(f"cannot fill {entry}")


def peer_rejects(
    kernel: Kernel, variants: list[Variant], place: Place, data: list[Any], atol: float
) -> list[bool]:
    job = (kernel.name, kernel.source, tuple(kernel.items), data)
    options = {"lang": "OpenCL", "platform": place[0], "device": place[1], "quiet": True}
    group = dict(zip(("block_size_x", "block_size_y"), kernel.group, strict=False))
    outputs = kernel_tuner.run_kernel(*job, group | {"VARIANT": 0}, **options)
    answer = [
        output if argument.role in ("out", "inout") else None
        for argument, output in zip(kernel.arguments, outputs, strict=True)
    ]

    def rejects(variant: Variant) -> bool:
        space = {name: [value] for name, value in (group | {"VARIANT": variant.number}).items()}
        try:
            with contextlib.redirect_stdout(None):
                kernel_tuner.tune_kernel(*job, space, answer=answer, atol=atol, **options)
        except RuntimeError as error:
            if "verification failed" not in str(error):
                raise
            return True
        return False

    return [*map(rejects, variants)]


def run_peer(kernel: Kernel, entries: list[Json], place: Place) -> tuple[bool, list[bool]]:
    """Whether `atol` had to be raised, and the verdicts."""
    random = numpy.random.default_rng(2)
    data = [fill(entry, random) for entry in entries]
    right = [variant for variant in kernel.variants if variant.kind == "right"]
    power = -6
    while power < 0 and any(isolated(None, peer_rejects, kernel, right, place, data, 10.0**power)):
        power += 1
    return power > -6, judge(peer_rejects, kernel, place, data, 10.0**power)


def run_swarmtune(data: str, options: argparse.Namespace) -> tuple[dict[int, str], int | None]:
    """Each variant's status, and the winner. A refused problem has neither."""
    for stale in Path().glob(f"{data}.db*"):
        stale.unlink()
    command = [options.program, "tune", f"{data}.json", "--db", f"{data}.db", "--device", str(options.device)]
    command += ["--strategy", "exhaustive", "--flags", "none", "--workers", str(options.workers), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    Path(f"{data}.log").write_text(done.stderr + done.stdout)
    if done.returncode not in (0, 1, 2):
        raise SystemExit(f"{Path.cwd()}: {' '.join(command)} ended with {done.returncode}\n{done.stderr}")
    if done.returncode != 0:
        print(f"refused: {Path.cwd().name}, {data}: {done.stderr.strip()[-400:]}", flush=True)
        return {}, None
    answer = json.loads(done.stdout)
    statuses = {trial["config"]["VARIANT"]: trial["status"] for trial in answer["trials"]}
    return statuses, answer["best"]["config"]["VARIANT"]


def check_as_winners(numbers: list[int], data: str, options: argparse.Namespace) -> dict[int, str]:
    """The variants' statuses after the checks that `tune` spends on its leader, and `measure` on all."""
    command = [
        options.program,
        "measure",
        f"{data}.json",
        "--db",
        f"{data}.db",
        "--device",
        str(options.device),
    ]
    command += ["--rounds", "1", "--workers", str(options.workers), "--json"]
    command += [f"--config=VARIANT={number}" for number in numbers]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return {trial["config"]["VARIANT"]: trial["status"] for trial in json.loads(done.stdout)["trials"]}


def run_kernel(kernel: Kernel, place: Place, options: argparse.Namespace) -> list[Outcome]:
    """Works in the current folder, and prints each of swarmtune's mistakes."""
    Path("kernel.cl").write_text(kernel.source)
    key = (kernel.source, options.device_name)
    changes = cached(key, judge, find_changes, kernel, place)
    outcomes = []
    for data in options.data:
        entries = write_problem(kernel, data, options.program)
        is_raised, peer = cached((key, entries), run_peer, kernel, entries, place)
        if is_raised:
            print(f"Kernel Tuner needs more than its default atol: {Path.cwd().name}, {data}")
        statuses, winner = run_swarmtune(data, options)
        accepted = [number for number, status in statuses.items() if status == "ok"]
        as_winners = check_as_winners(accepted, data, options) if accepted else {}
        for variant, change, rejects in zip(kernel.variants, changes, peer, strict=True):
            title = f"{Path.cwd().name}, {data}, VARIANT={variant.number} ({variant.kind}: {variant.text})"
            status = statuses[variant.number] if statuses else "refused"
            if status == "build_failed" or (change and variant.kind == "right"):
                raise SystemExit(f"the benchmark is at fault: {title}")
            needs_lead = status == "ok" and as_winners[variant.number] != "ok"
            status = as_winners.get(variant.number, status)
            if needs_lead:
                print(f"rejected only in the lead: {title}", flush=True)
            if change and status == "ok":
                print(f"missed: {title}", flush=True)
            elif variant.kind in RACES and status == "ok":
                print(
                    f"accepted a race that did not show{', as the winner' * (variant.number == winner)}: {title}"
                )
            if variant.kind == "right" and status not in ("ok", "refused"):
                print(f"rejected as {status}: {title}", flush=True)
            outcomes.append(
                Outcome(data, variant.kind, change, status, variant.number == winner, rejects, needs_lead)
            )
    return outcomes


def print_row(title: str, outcomes: list[Outcome]) -> None:
    rejected = [each for each in outcomes if each.status not in ("ok", "refused")]
    refused = [each for each in outcomes if each.status == "refused"]
    print(title, len(outcomes), len(rejected), len(refused), sep=" | ", end=" | ")
    print(
        len(outcomes) - len(rejected) - len(refused),
        sum(each.peer_rejects for each in outcomes),
        sep=" | ",
        end=" |\n",
    )


def print_table(outcomes: list[Outcome]) -> None:
    print(
        "\n| Variants | Data | Count | swarmtune rejects | refuses the problem | accepts | Kernel Tuner rejects |"
    )
    print("|---|---|--:|--:|--:|--:|--:|")
    changing = [each for each in outcomes if each.changes]
    hidden = [each for each in outcomes if each.kind != "right" and not each.changes]
    for kind in sorted({each.kind for each in changing}):
        print_row(f"| Bugs: {kind} | all", [each for each in changing if each.kind == kind])
    for title, chosen in {
        "Bugs that change the output": changing,
        "Races that did not show": [each for each in hidden if each.kind in RACES],
        "Other bugs that did not show": [each for each in hidden if each.kind not in RACES],
        "Right variants": [each for each in outcomes if each.kind == "right"],
    }.items():
        for data in dict.fromkeys(each.data for each in outcomes):
            print_row(f"| {title} | {data}", [each for each in chosen if each.data == data])
    print(f"\nBugs that are rejected only where they lead: {sum(each.needs_lead for each in changing)}.")
    print(f"Problems won by a bug that changes the output: {sum(each.wins for each in changing)}.")
    print(f"Problems won by a bug that did not show: {sum(each.wins for each in hidden)}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    names = sorted(path.stem for path in KERNELS.glob("*.cl"))
    parser.add_argument("program", type=os.path.abspath, help="the swarmtune program")
    parser.add_argument(
        "folder", type=os.path.abspath, help="keeps the problems, the truth and the peer's verdicts"
    )
    parser.add_argument("--kernels", nargs="+", choices=names, default=names)
    parser.add_argument("--data", nargs="+", choices=DATA, default=DATA)
    parser.add_argument("--device", type=int, default=0, help="an index from `swarmtune devices`")
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    options = parser.parse_args()
    start = time.perf_counter()
    warnings.simplefilter("ignore")
    os.environ["PYOPENCL_NO_CACHE"] = "1"  # the driver has its own
    devices = json.loads(subprocess.check_output([options.program, "devices", "--json"]))["devices"]
    options.device_name = devices[options.device]["name"]
    place, with_unsafe = isolated(None, find_device, options.device_name)
    outcomes = []
    for name in options.kernels:
        print(f"{name} ...", file=sys.stderr)
        folder = Path(options.folder, name)
        folder.mkdir(parents=True, exist_ok=True)
        with contextlib.chdir(folder):
            outcomes += run_kernel(read_kernel(KERNELS / f"{name}.cl", with_unsafe), place, options)
    print_table(outcomes)
    print(f"{len(options.kernels)} kernels on {options.device_name}, in {time.perf_counter() - start:.0f} s.")


if __name__ == "__main__":
    main()
