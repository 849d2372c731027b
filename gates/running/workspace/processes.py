"""Processes and folders that go away with us, even after SIGKILL.

A small shell waits on a pipe that only we hold. However we end, the pipe closes and the shell cleans up.
"""

import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from forge.git import environment_without_tokens
from rules.errors import MergeguardError
from rules.text import quoted

# Tests leave read-only folders behind, and a process that is being killed may still be writing.
_REMOVE_FOLDER = 'rm -rf "$1" || { sleep 1; chmod -R u+rwX "$1"; rm -rf "$1"; }'


@contextmanager
def scratch_folder() -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix="mergeguard-")).resolve()
    with _afterwards(_REMOVE_FOLDER, str(folder)):
        yield folder


@contextmanager
def process_group(command: Sequence[str | Path], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    with _afterwards("kill -s KILL 0") as leader:
        try:
            process = subprocess.Popen(
                command, process_group=leader.pid, **{"stdin": subprocess.DEVNULL, **options}
            )
        except OSError as error:
            cause = f"{quoted(command[0])} cannot be started: {error.strerror}."
            raise MergeguardError(cause, "Check its name, and that it is installed.") from None
        with process:
            try:
                yield process
            finally:
                process.kill()


def _afterwards(script: str, *arguments: str) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        ["/bin/sh", "-c", f"trap '' HUP INT TERM; read _; {script}", "sh", *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        env=environment_without_tokens(),
        process_group=0,
    )
