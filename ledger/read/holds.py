"""Finds the hold labels on a merge request other than the one in hand."""

from forge.facts import LabelEvent
from ledger.read.project import ProjectState


def standing_holds(state: ProjectState, iid: int) -> list[LabelEvent]:
    """Those that a person set and no person took off. A deleted label may have been one."""
    standing: dict[str, LabelEvent] = {}
    for event in state.reader.label_events(iid):
        name = event.label.name.casefold() if event.label else ""
        if name and not state.policy.is_hold_label(name):
            continue
        if event.action == "add" and not state.is_known_machine(event.user):
            standing[name] = event
        elif event.action != "add" and standing and state.is_human(event.user):
            standing = {other: added for other, added in standing.items() if other not in (name, "")}
    return list(standing.values())
