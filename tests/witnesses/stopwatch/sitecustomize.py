"""Python loads this into marge-bot's process. It writes down each of marge-bot's own sleeps."""

import os
import sys
import time
from pathlib import Path

_sleep = time.sleep


def sleep(seconds):
    # `subprocess` sleeps too, while it waits for git. That is work, not a fixed wait.
    if sys._getframe(1).f_globals["__name__"].startswith("marge."):
        with Path(os.environ["STOPWATCH_FILE"]).open("a") as record:
            print(seconds, file=record)
        if os.environ.get("STOPWATCH_SKIPS"):
            return
    _sleep(seconds)


time.sleep = sleep
