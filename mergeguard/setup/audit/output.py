"""Shows an audit."""

from collections import Counter

from mergeguard.console import Console
from mergeguard.setup.audit.result import AuditRow, Status
from rules.text import counted, one_line

_COLOURS = {Status.OK: "green", Status.UNKNOWN: "cyan", Status.WARNING: "yellow", Status.FAILURE: "red"}
_INDENT = " " * 11


def show(console: Console, lines: list[AuditRow], *, with_ok: bool) -> None:
    counts = Counter(line.result.status for line in lines)
    if console.wants_json:
        checks = [{"subject": line.subject, "check": line.check, **vars(line.result)} for line in lines]
        return console.emit({"checks": checks, "counts": {status: counts[status] for status in Status}})
    for subject in dict.fromkeys(line.subject for line in lines):
        own = [line for line in lines if line.subject == subject]
        shown = [line for line in own if with_ok or line.result.status is not Status.OK]
        console.say((one_line(subject), "bold"))
        for line in shown:
            result = line.result
            message = result.message.replace("\n", f"\n{_INDENT}")
            console.say(
                "  ", (f"{result.status:<9}", _COLOURS[result.status]), message, (f"  {line.check}", "dim")
            )
            if result.fix:
                console.say(f"{_INDENT}→ {result.fix}")
        if hidden := len(own) - len(shown):
            console.say("  ", (f"{Status.OK:<9}", _COLOURS[Status.OK]), counted(hidden, "check"))
    faults = f"{counted(counts[Status.FAILURE], 'failure')}, {counted(counts[Status.WARNING], 'warning')}"
    return console.say(f"\n{faults}, {counts[Status.UNKNOWN]} unknown, {counts[Status.OK]} ok.")
