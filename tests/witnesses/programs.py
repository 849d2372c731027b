"""Finds the outside clients, and gives them an environment that reaches nothing but the sandbox."""

import os
import shutil
from pathlib import Path

import pytest

TOOLS = Path(__file__).resolve().parents[2] / ".tools"
FOLDERS = {"marge": TOOLS / "marge-bot/bin", "glab": TOOLS / "glab/bin"}


def find(program):
    return shutil.which(program, path=FOLDERS[program]) or shutil.which(program)


def require(program):
    if not find(program):
        stop = pytest.fail if os.environ.get("REQUIRE_WITNESSES") == "1" else pytest.skip
        stop(f"needs `{program}` in .tools/ or on PATH; see docs/proof/witnesses.md")


def bare_environment(gitlab, home):
    """None of the user's settings or tokens. The sandbox is also the proxy, and forwards nothing."""
    proxies = dict.fromkeys(("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"), gitlab.url)
    return proxies | {
        "no_proxy": "127.0.0.1",
        "NO_PROXY": "127.0.0.1",
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_TERMINAL_PROMPT": "0",
    }
