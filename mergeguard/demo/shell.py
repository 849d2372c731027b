"""Runs the story's programs, away from the user's git settings, proxies and CI variables."""

import os
import shlex
import site
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from mergeguard.demo.script import OffScript
from rules.errors import MergeguardError

_TIMEOUT_SECONDS = 300
# What an interpreter or git may need just to start.
_INHERITED = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "GIT_EXEC_PATH", "PYTHONHOME", "MERGEGUARD_DEBUG")
_LAUNCH = "from mergeguard.launch import main; main()"


class Shell:
    """Its `python` and `mergeguard` are those that run the demo."""

    def __init__(self, folder: Path) -> None:
        programs, home = folder / "bin", folder / "home"
        programs.mkdir()
        home.mkdir()
        launchers = {"python": [sys.executable], "mergeguard": [sys.executable, "-P", "-c", _LAUNCH]}
        for name, words in launchers.items():
            (programs / name).write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n', encoding="utf-8")
            (programs / name).chmod(0o755)
        self.environment = {name: os.environ[name] for name in _INHERITED if name in os.environ} | {
            "PATH": os.pathsep.join([str(programs), *os.get_exec_path()]),
            "HOME": str(home),
            "TMPDIR": str(home),
            "NO_PROXY": "*",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_TERMINAL_PROMPT": "0",
            "PYTHONUTF8": "1",
            "PYTHONUSERBASE": site.getuserbase(),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }

    def run(
        self, *words: str, inside: Path, variables: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[str]:
        try:
            return subprocess.run(
                words,
                cwd=inside,
                env=self.environment | dict(variables or {}),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_TIMEOUT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise OffScript(f"`{words[0]}` did not end within {_TIMEOUT_SECONDS} seconds.") from None
        except OSError as error:
            raise MergeguardError(
                f"`{words[0]}` cannot be started: {error.strerror}.",
                "The demo needs git 2.38 or later, `sh`, and a TMPDIR that allows programs to run.",
            ) from None
