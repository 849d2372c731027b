"""A trace for callers that hold tokens and no command line."""

from forge.connection import Connection
from forge.reader import Server
from forge.transport import Transport
from ledger.read.project import ProjectState
from mergeguard.evidence.trace import incident_trace, merge_request_trace
from mergeguard.sweep import Scope, Sweep


def trace_text(
    merge: Connection,
    heal: Connection,
    project: str,
    *,
    mr: int | None = None,
    incident: int | None = None,
    times: bool = True,
    ids: bool = True,
) -> str:
    """Of the merge request, or else of the incident."""
    server = Server(Transport(merge))
    scope = Scope((project,), group=None, only=None, mr=None, wait=0, dry_run=True)
    sweep = Sweep(server, scope, server.me(), Server(Transport(heal)).me())
    texts = [
        (merge_request_trace(state, mr) if mr else incident_trace(state, incident or 0)).text(
            times=times, ids=ids
        )
        for state in map(ProjectState, sweep.accesses())
    ]
    if sweep.problems:
        raise sweep.problems[0].error
    return "".join(texts)
