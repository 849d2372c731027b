"""Time of the built-in drill, start-up included, under the sample policy. Fails above the target."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROUNDS = 3
TARGET_SECONDS = 60


def one_round() -> tuple[float, float]:
    """Seconds on the clock, and of processor time in all processes."""
    command = [str(Path(sys.executable).with_name("mergeguard")), "drill", "--format", "json"]
    with tempfile.TemporaryDirectory() as folder:
        started, before = time.perf_counter(), os.times()
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        seconds, after = time.perf_counter() - started, os.times()
    if done.returncode or len(json.loads(done.stdout)["cases"]) != 12:
        sys.exit(done.stderr)
    return (
        seconds,
        after.children_user + after.children_system - before.children_user - before.children_system,
    )


def main() -> None:
    clock, processor = map(statistics.median, zip(*(one_round() for _ in range(ROUNDS)), strict=True))
    print(f"12 cases: {clock:.1f} s, and {processor:.1f} s of processor time (median of {ROUNDS})")
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}; the target is {TARGET_SECONDS} s")
    sys.exit(clock > TARGET_SECONDS)


if __name__ == "__main__":
    main()
