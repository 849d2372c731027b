"""Notices what a test does beyond its own process, which decides how it may be run.

| Trait | The test |
|---|---|
| spawns | starts a program, which may read the mutant from the disk |
| serves | starts one in a fixture that later tests use too |
| unseen | runs code that coverage cannot see, as in a fork |
| writes | changes the copy, which has to be put back |
| inherits | changes a temporary file made at import, which forks would share |
| shares | uses a port, a database or a file that a second worker would use too |
"""

from __future__ import annotations

import os
import resource
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_PATH_EVENTS = {
    "os.remove": (0,),
    "os.rmdir": (0,),
    "os.mkdir": (0,),
    "os.chmod": (0,),
    "os.truncate": (0,),
    "os.rename": (0, 1),
    "os.link": (1,),
    "os.symlink": (1,),
    "shutil.rmtree": (0,),
    "sqlite3.connect": (0,),
}
_SPAWN_EVENTS = {"subprocess.Popen", "os.system", "os.posix_spawn", "os.spawn", "os.exec"}
_EVENTS = {"open", "os.fork", "os.forkpty", "socket.bind", "socket.connect", *_PATH_EVENTS, *_SPAWN_EVENTS}
# These connect from C, where no audit event is raised.
_DATABASE_DRIVERS = ("psycopg2", "psycopg", "MySQLdb", "pyodbc", "oracledb", "cx_Oracle", "confluent_kafka")


class Watch:
    def __init__(self, root: Path, temporary: str, held: str, say: Callable[..., None]) -> None:
        self._folders = [
            (temporary, ""),
            (str(root), "writes"),
            (held, "inherits"),
            ("/dev", ""),
            ("/proc", ""),
        ]
        self._say = say
        self._test = ""
        self._noted: set[str] = set()
        self._picked_a_port = False
        self.in_shared_fixture = 0

        # A plain function: Python looks up an attribute on the hook for every event.
        def hook(event: str, values: tuple[Any, ...]) -> None:
            if event in _EVENTS and self._test:
                self._heard(event, values)

        sys.addaudithook(hook)

    @contextmanager
    def test(self, key: str) -> Iterator[None]:
        self._test, self._noted = key, set()
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt
        yield
        if resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt != before:
            self.note("spawns")
        if any(driver in sys.modules for driver in _DATABASE_DRIVERS):
            self.note("shares")

    def stop(self) -> None:
        self._test = ""

    def note(self, trait: str) -> None:
        if trait and trait not in self._noted:
            self._noted.add(trait)
            self._say("trait", test=self._test, trait=trait)
        if trait in ("spawns", "unseen") and self.in_shared_fixture:
            self.note("serves")

    def _heard(self, event: str, values: tuple[Any, ...]) -> None:
        if event == "open":
            if values[2] & (os.O_WRONLY | os.O_RDWR):
                self._changed(values[0])
        elif event in _PATH_EVENTS:
            for position in _PATH_EVENTS[event]:
                self._changed(values[position])
        elif event in _SPAWN_EVENTS:
            self.note("spawns")
        elif event.startswith("os.fork"):
            self.note("unseen")
        elif not isinstance(values[1], tuple):
            self._changed(values[1])
        elif event == "socket.bind" and values[1][1:2] == (0,):
            self._picked_a_port = True
        elif event == "socket.bind" or not self._picked_a_port:
            self.note("shares")

    def _changed(self, path: object) -> None:
        if not isinstance(path, (str, bytes, os.PathLike)):
            return
        try:
            name = os.fsdecode(path)
            full = os.path.abspath(name)  # noqa: PTH100 (tests replace pathlib)
        except (OSError, TypeError, ValueError):
            return
        if name and "__pycache__" not in name and "memory" not in name.partition(":")[2]:
            found = (trait for folder, trait in self._folders if f"{full}/".startswith(f"{folder}/"))
            self.note(next(found, "shares"))
