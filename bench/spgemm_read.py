"""Times reading Matrix Market files into compressed rows, against SciPy.

Usage: spgemm_read.py BUILD/bench/spgemm-graphblas FILE...
"""

import subprocess
import sys
import time

import scipy
import scipy.io

RUNS = 5


def scipy_ms(path: str) -> float:
    start = time.perf_counter()
    scipy.io.mmread(path).tocsr()
    return 1e3 * (time.perf_counter() - start)


def main() -> None:
    program, *paths = sys.argv[1:]
    print(f"| File | swarmtune, ms | SciPy {scipy.__version__}, ms | Ratio |\n|---|---|---|---|")
    for path in paths:
        ours = float(subprocess.check_output([program, "--read", path]))
        theirs = sorted(scipy_ms(path) for _ in range(RUNS))[RUNS // 2]
        print(f"| {path} | {ours:.1f} | {theirs:.1f} | {theirs / ours:.2f} |")


if __name__ == "__main__":
    main()
