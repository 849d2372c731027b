"""Times one run of the `mergeguard` command, as a whole process."""

import json
import os
import subprocess
import sys
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

MERGEGUARD = Path(sys.executable).with_name("mergeguard")
_LEFT_OUT = ("CI_", "GIT_", "GITLAB_", "MERGEGUARD_", "PYTHON")
# A child's peak memory starts at its parent's, so a small process stands between the two.
_STOPWATCH = """
import os, subprocess, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)
print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Timed:
    seconds: float
    cpu_seconds: float
    """With those of git and ruff."""
    megabytes: float
    """The peak of the largest process."""
    output: str

    @property
    def json(self) -> dict:
        return json.loads(self.output)


def timed(
    *arguments: object,
    variables: dict[str, str] | None = None,
    folder: Path | str | None = None,
    exit_codes: Collection[int] = (0,),
) -> Timed:
    """Any other exit code ends the benchmark."""
    own = {key: value for key, value in os.environ.items() if not key.startswith(_LEFT_OUT)}
    command = [sys.executable, "-S", "-c", _STOPWATCH, MERGEGUARD, *map(str, arguments)]
    environment = own | {"NO_PROXY": "127.0.0.1"} | (variables or {})
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode not in exit_codes:
        sys.exit(f"mergeguard {arguments[0]} exited with {done.returncode}:\n{done.stderr}")
    seconds, cpu_seconds, peak = map(float, done.stderr.split()[-3:])
    return Timed(seconds, cpu_seconds, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024), done.stdout)
