"""Runs a function in a child process that the kernel stops at a cap on memory or processor time."""

import multiprocessing
import os
import resource
import signal
import time
import traceback
from dataclasses import dataclass
from pathlib import Path

MEMORY = 1 << 30
SECONDS = 20
_PAGES = Path("/proc/self/statm")
CAN_CAP = _PAGES.exists()


@dataclass(frozen=True)
class Ended:
    value: object = None
    fault: str = ""
    """A traceback, or the signal that ended the process."""
    seconds: float = 0


def capped(function, *arguments, seconds=SECONDS, memory=MEMORY):
    """`memory` is on top of what the process has at its start."""
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    child = context.Process(target=_run, args=(theirs, function, arguments, seconds, memory))
    child.start()
    theirs.close()
    with ours:
        try:
            return ours.recv()
        except EOFError:
            child.join()
            return Ended(fault=signal.strsignal(abs(child.exitcode)), seconds=seconds)
        finally:
            child.join()


def _run(pipe, function, arguments, seconds, memory):
    size = int(_PAGES.read_text().split()[0]) * os.sysconf("SC_PAGE_SIZE") + memory
    for kind, cap in {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_AS: size,
        resource.RLIMIT_CPU: seconds,
    }.items():
        resource.setrlimit(kind, (cap, resource.getrlimit(kind)[1]))
    try:
        pipe.send(Ended(function(*arguments), seconds=time.thread_time()))
    except Exception:
        pipe.send(Ended(fault=traceback.format_exc(limit=-6)[-2000:], seconds=time.thread_time()))
