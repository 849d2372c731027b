"""`mergeguard --help`, median of 21 runs"""

from statistics import median

from benchmarks.processes import timed


def measure() -> dict[str, bool]:
    timed("--help")  # Compiles the bytecode.
    seconds = median(timed("--help").seconds for _ in range(21))
    print(f"{seconds * 1000:.0f} ms")
    return {"--help in 150 ms": seconds <= 0.15}
