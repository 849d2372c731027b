"""Time of the built-in drill, start-up included, under the sample policy. Fails above the target."""

import os
import statistics
import sys
import tempfile

from benchmarks.processes import timed

CASES = 12
ROUNDS = 3
TARGET_SECONDS = 60


def one_round() -> tuple[float, float]:
    """Seconds on the clock, and of processor time in all processes."""
    with tempfile.TemporaryDirectory() as folder:
        run = timed("drill", "--format=json", folder=folder)
    if (count := len(run.json["cases"])) != CASES:
        sys.exit(f"The drill ran {count} cases, not {CASES}.")
    return run.seconds, run.cpu_seconds


def main() -> None:
    clock, processor = map(statistics.median, zip(*(one_round() for _ in range(ROUNDS)), strict=True))
    print(f"{CASES} cases: {clock:.1f} s, and {processor:.1f} s of processor time (median of {ROUNDS})")
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}; the target is {TARGET_SECONDS} s")
    sys.exit(clock > TARGET_SECONDS)


if __name__ == "__main__":
    main()
