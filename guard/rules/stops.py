"""The ways in which a person stops a merge. Whoever sets a stop, only a person can lift it."""

from collections.abc import Iterator

from forge.facts import LabelEvent, Note
from forge.system_notes import Did, did
from guard import talk
from guard.snapshot import Snapshot
from guard.unread import known
from ledger.comments import comment_in
from ledger.read.issues import How
from rules.policy import Policy
from rules.reasons import Reason, reason
from rules.text import listed, quoted

_UNDO = {How.CLOSED: "reopen the issue", How.LABEL: "take the label off", How.COMMENT: "resume the issue"}


def no_hold_label(snapshot: Snapshot, policy: Policy) -> Iterator[Reason]:
    present = [label for label in snapshot.mr.labels if policy.is_hold_label(label)]
    for label in present:
        yield reason("stop.label", f"It carries the label {quoted(label)}.")
    if not present and standing_hold_events(snapshot, policy):
        message = "A hold label, or one that has since been deleted, was set, and no person took it off."
        remedy = f"Add the label {quoted(next(iter(policy.hold_labels), 'hold'))} and remove it again."
        yield reason("stop.label", message, remedy=remedy)


def standing_hold_events(snapshot: Snapshot, policy: Policy) -> list[LabelEvent]:
    """A deleted label's events have no name, so it may have been a hold. A renamed one is known by the record."""
    remembered = snapshot.record.hold_label_events if snapshot.record else ()
    standing: list[LabelEvent] = []
    for event in known(snapshot.label_events):
        name = _hold_name(event, policy)
        if not (name or event.label is None or event.id in remembered):
            continue
        if event.action == "add":
            standing += [event] if snapshot.accounts.may_be_person(event.user) else []
        elif standing and snapshot.accounts.is_human(event.user):
            standing = [added for added in standing if _hold_name(added, policy) not in (name, "")]
    return standing


def no_open_thread(snapshot: Snapshot, policy: Policy) -> Iterator[Reason]:
    for thread in talk.standing_threads(snapshot, policy):
        first = next(iter(talk.remarks_in(thread, snapshot)), thread.notes[0])
        url, starter = snapshot.link_to(first), quoted(first.author.username)
        if talk.is_open(thread):
            yield reason("stop.thread", f"A thread by {starter} is open.", url=url)
        else:
            message = f"A thread by {starter} was resolved, but not by a person."
            yield reason("stop.thread", message, url=url, remedy="Reopen the thread and resolve it yourself.")


def no_objection_in_a_comment(snapshot: Snapshot, policy: Policy) -> Iterator[Reason]:
    """No table of words could tell "not yet" in every language, so whatever a person says counts."""
    by_author: dict[str, list[Note]] = {}
    for note in talk.standing_comments(snapshot, policy):
        by_author.setdefault(note.author.username, []).append(note)
    for name, notes in by_author.items():
        holds = any(comment_in(note, snapshot.accounts).holds for note in notes)
        message = f"{quoted(name)} {'put it on hold' if holds else 'commented on it'}."
        yield reason("stop.comment", message, url=snapshot.link_to(notes[0]))


def no_stop_on_its_issue(snapshot: Snapshot, policy: Policy) -> Iterator[Reason]:
    for stop in known(snapshot.issue_stops):
        released = talk.released_at(snapshot, snapshot.role(policy))
        if released is None or released <= stop.at:
            remedy = f"If it may merge, {_UNDO[stop.how]}, or reply `mergeguard resume` here."
            yield reason("stop.issue", stop.message, url=stop.url, remedy=remedy)


def not_set_back_to_draft(snapshot: Snapshot, policy: Policy) -> Iterator[Reason]:
    drafter = None
    for note in snapshot.notes:
        if did(note) is Did.DRAFT and snapshot.accounts.may_be_person(note.author):
            drafter = note.author
        elif did(note) is Did.READY and drafter and snapshot.accounts.is_human(note.author):
            drafter = None
    if drafter:
        remedy = "" if snapshot.mr.is_draft else "Mark it as a draft and then as ready yourself."
        yield reason("stop.draft", f"{quoted(drafter.username)} set it back to draft.", remedy=remedy)


def no_changes_requested(snapshot: Snapshot, policy: Policy) -> Iterator[Reason]:
    """GitLab itself blocks on such a review only in paid tiers."""
    accounts, requests = snapshot.accounts, talk.standing_requests(snapshot, policy)
    if members := [note.author.username for note in requests if accounts.is_person(note.author)]:
        yield reason("stop.changes_requested", f"{listed(members)} requested changes.")
    if gone := [note.author.username for note in requests if not accounts.is_person(note.author)]:
        message = f"{listed(gone)} requested changes, and is a bot or no longer a member."
        remedy = "If it may merge, a maintainer now replies `mergeguard resume`, or approves it anew."
        yield reason("stop.changes_requested", message, remedy=remedy)


def not_closed_by_a_person(snapshot: Snapshot, policy: Policy) -> Iterator[Reason]:
    stands = False
    for event in known(snapshot.state_events):
        if event.state == "closed":
            stands |= snapshot.accounts.may_be_person(event.user)
        elif stands and snapshot.accounts.is_human(event.user):
            stands = False
    if stands:
        yield reason("stop.closed", "A person closed it, and it was not a person who reopened it.")


def no_stop_was_left_behind(snapshot: Snapshot, policy: Policy) -> Iterator[Reason]:
    """Closing a merge request and opening another must not shed what was said on the first."""
    for other in known(snapshot.related):
        for stop in other.issue_stops:
            if stop not in known(snapshot.issue_stops) and not snapshot.is_approved(policy, after=stop.at):
                message = f"It carries on the work of !{other.iid}, whose issue #{stop.iid} {stop.happened}."
                yield reason("stop.predecessor", message, url=stop.url)
        if other.was_reverted:
            message = f"It brings back {f'!{other.iid}' if other.iid else 'a change'}, which was reverted"
            message += "." if other.iid else f" by {quoted(other.sha[:8])}."
        elif other.handed_over:
            message = f"It carries on the work of !{other.iid}, which was handed over to a person."
        elif other.stopped_at:
            message = f"It carries on the work of !{other.iid}, which a person closed, held or commented on."
        else:
            continue
        if not snapshot.is_approved(policy, after=other.stopped_at):
            yield reason("stop.predecessor", message)


def _hold_name(event: LabelEvent, policy: Policy) -> str:
    return event.label.name.casefold() if event.label and policy.is_hold_label(event.label.name) else ""
