"""Starts the `swarmtune` command that came with the package."""

import os
import signal
import sys

from ._library import PREFIX


def main() -> None:
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(os.path.join(PREFIX, "bin", "swarmtune"), ["swarmtune", *sys.argv[1:]])


if __name__ == "__main__":
    main()
