"""Runs marge-bot as a process, with its own defaults, on one merge request of a sandbox."""

import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from sandbox import edits
from tests.witnesses.programs import bare_environment, find


@dataclass(frozen=True)
class Run:
    seconds: float
    sleeps: list[float]
    requests: list
    """Its REST calls. Those of git are not among them."""
    log: str

    @property
    def slept(self):
        return sum(self.sleeps)


def run(mr, user, *options, skip_sleeps=False):
    """Assigns the merge request to `user`, which is how marge-bot is asked, and makes one pass as that user.

    With `skip_sleeps`, each sleep is written down but takes no time.
    """
    gitlab = mr.project.gitlab
    with gitlab.lock:
        edits.set_assignees(mr, mr.author, [user])
    seen = len(gitlab.requests)
    with tempfile.TemporaryDirectory() as home:
        (record := Path(home, "sleeps")).touch()
        environment = bare_environment(gitlab, home) | {
            "MARGE_AUTH_TOKEN": user.token,
            "PYTHONPATH": str(Path(__file__).with_name("stopwatch")),
            "STOPWATCH_FILE": str(record),
            "STOPWATCH_SKIPS": "1" if skip_sleeps else "",
        }
        command = [find("marge") or "marge", "--gitlab-url", gitlab.url, "--use-https", "--cli", *options]
        started = time.perf_counter()
        done = subprocess.run(command, env=environment, cwd=home, capture_output=True, text=True, timeout=300)
        seconds = time.perf_counter() - started
        sleeps = [float(line) for line in record.read_text().split()]
    assert done.returncode == 0, done.stdout + done.stderr
    return Run(seconds, sleeps, gitlab.requests[seen:], done.stdout + done.stderr)


def merge(mr, user, *options, skip_sleeps=False):
    """marge-bot refuses a draft, so undraft it first."""
    ran = run(mr, user, *options, skip_sleeps=skip_sleeps)
    assert mr.merged, ran.log
    return ran
