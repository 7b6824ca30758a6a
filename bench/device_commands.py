#!/usr/bin/env python3
"""Times each command that needs a device, whole, on an example at two sizes. The commands follow each other
in one new database, so the later ones find what the earlier have stored."""

import argparse
import json
import os
import shutil
import tempfile
from pathlib import Path

from database import measure

STENCIL = Path(__file__).resolve().parent.parent / "examples/stencil2d"
COMMANDS = {
    "`devices`": "devices",
    "`features PROBLEM`": "features stencil2d.json --size {size}",
    "`measure`, the default": "measure stencil2d.json --size {size}",
    "`tune --budget 30`": "tune stencil2d.json --size {size} --budget 30",
    "The same again": "tune stencil2d.json --size {size} --budget 30",
    "`campaign` of the same": "campaign campaign.json",
    "`predict`, another size": "predict stencil2d.json --size {other}",
    "`predict --check 3`": "predict stencil2d.json --size {other} --check 3",
    "`sweep --count 2 --budget 15`": "sweep stencil2d.json --from {least} --to {other} --count 2 --budget 15",
}


def time_commands(program: Path, size: str) -> list[str]:
    width, height = map(int, size.split("x"))
    sizes = {"size": size, "other": f"{width}x{height // 2}", "least": f"{width // 4}x{height // 4}"}
    campaign = {"budget": 30, "problems": [{"problem": "stencil2d.json", "size": size}]}
    Path("campaign.json").write_text(json.dumps(campaign))
    runs = [
        measure(program, *line.format(**sizes).split(), "--db", "results.db") for line in COMMANDS.values()
    ]
    return [f"{seconds:.3g} | {memory:,.0f}" for seconds, memory, _ in runs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the swarmtune program")
    parser.add_argument("sizes", nargs="+", help="such as 1024x1024 3072x3584")
    options = parser.parse_args()
    program = options.program.resolve()
    columns = []
    for size in options.sizes:
        with tempfile.TemporaryDirectory(dir=Path.home()) as folder:
            os.chdir(shutil.copytree(STENCIL, folder, dirs_exist_ok=True))
            os.environ["XDG_CACHE_HOME"] = folder
            columns.append(time_commands(program, size))
    print("| Command |", *(f"{size}, s | MB |" for size in options.sizes))
    print("|---|" + "--:|--:|" * len(columns))
    for title, *cells in zip(COMMANDS, *columns, strict=True):
        print(f"| {title} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
