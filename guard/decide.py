"""The decide step: a pure function from a snapshot and a policy to a verdict."""

from datetime import datetime, timedelta

from msgspec import Struct, structs

from guard import rules
from guard.rules import identity, people, request, stops
from guard.snapshot import Snapshot
from ledger.answers import Choice
from ledger.markers import Judged, PastVerdict
from ledger.pushes import Whose
from rules.codes import catalogue
from rules.policy import Policy
from rules.reasons import Reason, reason
from rules.text import one_line
from rules.words import Verdict

MOST_REASONS_RECORDED = 40
_MOST_KEYS_RECORDED = 500
MOST_VERDICTS_RECORDED = 30
_CLOCK_ERROR = timedelta(seconds=2)


class Decision(Struct, frozen=True, kw_only=True):
    verdict: Verdict
    reasons: tuple[Reason, ...]
    """Gravest first."""
    record: Judged
    """What the verdict note is to remember."""
    basis: tuple[Snapshot, tuple[Reason, ...]]
    """What `decide` was given beside the policy, so that it can be asked again."""

    @property
    def codes(self) -> set[str]:
        return {each.code for each in self.reasons}


def decide(snapshot: Snapshot, policy: Policy, *also: Reason) -> Decision:
    """`also` are reasons that only acting could reveal."""
    ignored = identity.reason_to_ignore(snapshot, policy)
    found = [ignored] if ignored else [*_reasons_against(snapshot, policy), *also]
    known = snapshot.record_of_head.waiting_since if snapshot.record_of_head else {}
    waiting_since = {
        each.code: known.get(each.code, snapshot.now)
        for each in found
        if each.verdict in (Verdict.WAIT, Verdict.REFUSE)
    }
    escalated = (_escalated(each, waiting_since.get(each.code), snapshot, policy) for each in found)
    reasons = tuple(sorted(dict.fromkeys(escalated), key=lambda each: list(Verdict).index(each.verdict)))
    verdict = reasons[0].verdict if reasons else Verdict.MERGE
    record = _record(snapshot, policy, verdict, reasons, waiting_since)
    return Decision(verdict=verdict, reasons=reasons, record=record, basis=(snapshot, also))


def _reasons_against(snapshot: Snapshot, policy: Policy) -> list[Reason]:
    has_evidence = snapshot.authorship.whose is Whose.AGENT and snapshot.landing is not None
    found = [
        each
        for rule in (*rules.ALWAYS, *(rules.ON_AN_AGENTS_WORK if has_evidence else ()))
        for each in rule(snapshot, policy)
    ]
    # GitLab checks again after every move of the target. Beside a real reason, that would only make the note flicker.
    return [each for each in found if each.code != "gitlab.checking"] or found


def _escalated(found: Reason, since: datetime | None, snapshot: Snapshot, policy: Policy) -> Reason:
    """No "no" lasts in silence: what nobody else is going to clear becomes a person's."""
    if found.verdict is Verdict.REFUSE and (why := people.why_the_agent_will_not_act(snapshot, policy)):
        return structs.replace(found, verdict=Verdict.HOLD, remedy=f"{why} Fix it by hand, or close it.")
    entry = catalogue().get(found.code)
    minutes = {"short": policy.short_wait_minutes, "long": policy.long_wait_minutes}.get(
        entry.deadline if entry and found.verdict is Verdict.WAIT else "long"
    )
    if since is None or minutes is None or snapshot.now < since + timedelta(minutes=minutes):
        return found
    message = f"{found.message} That has lasted more than {minutes:g} minutes."
    remedy = entry.overdue if entry and entry.overdue and found.verdict is Verdict.WAIT else found.remedy
    return reason(found.code, message, url=found.url, place=found.place, remedy=remedy, verdict=Verdict.HOLD)


def _record(
    snapshot: Snapshot,
    policy: Policy,
    verdict: Verdict,
    reasons: tuple[Reason, ...],
    waiting_since: dict[str, datetime],
) -> Judged:
    earlier, same_head = snapshot.record, snapshot.record_of_head
    answers = [
        (one_line(each.finding.name), answer) for each, answer in people.answered(snapshot, policy) if answer
    ]
    record = Judged(
        head=snapshot.head,
        verdict=verdict,
        since=earlier.since if earlier and earlier.verdict is verdict else snapshot.now,
        reasons=reasons[:MOST_REASONS_RECORDED],
        waiting_since=waiting_since,
        open_to_answers=dict(list(people.open_to_answers(snapshot).items())[:_MOST_KEYS_RECORDED]),
        hold_label_events=tuple(event.id for event in stops.standing_hold_events(snapshot, policy)),
        foreign_commits=identity.foreign_commits(snapshot)[:_MOST_KEYS_RECORDED],
        draft_title=earlier.draft_title if earlier and not snapshot.mr.is_draft else "",
        refusal=request.standing_refusal(snapshot),
        rebase_asked=bool(same_head and same_head.rebase_asked),
        queued=snapshot.on_train and {each.code for each in reasons} == {"gitlab.on_train"},
        flaky=tuple(name for run in snapshot.every_run for name in run.flaky_jobs),
        repairs=tuple(incident.issue.iid for incident in snapshot.target.repairs),
        kept={name: answer.by for name, answer in answers if answer.choice is Choice.KEEP},
        split=tuple(dict.fromkeys(name for name, answer in answers if answer.choice is Choice.SPLIT)),
    )
    record = _with_history(record, snapshot)
    if earlier and snapshot.landing is None:
        # Late push events must not wipe what the last full reading had established.
        return structs.replace(
            record,
            open_to_answers=earlier.open_to_answers,
            hold_label_events=earlier.hold_label_events,
            foreign_commits=earlier.foreign_commits,
        )
    return record


def _with_history(record: Judged, snapshot: Snapshot) -> Judged:
    """It grows only with a new verdict, head or set of codes, so an unchanged state still writes nothing."""
    earlier = snapshot.record
    state = (record.head, record.verdict, set(record.codes))
    if earlier and (earlier.head, earlier.verdict, set(earlier.codes)) == state:
        return structs.replace(record, history=earlier.history, forgotten=earlier.forgotten)
    past, forgotten = (earlier.verdicts, earlier.forgotten) if earlier else ((), 0)
    jobs = (job for run in snapshot.every_run for job in run.jobs)
    # The server's time is known only roughly. This dates a verdict after its causes and before its effects.
    moments = (
        snapshot.now - _CLOCK_ERROR,
        snapshot.mr.updated_at,
        *(each.at for each in past[-1:]),
        *(push.at for push in snapshot.authorship.pushes),
        *(note.created_at for note in snapshot.notes),
        *(job.finished_at for job in jobs if job.finished_at),
    )
    history = (*past, PastVerdict(max(moments), record.head, record.verdict, record.codes))
    surplus = max(len(history) - MOST_VERDICTS_RECORDED, 0)
    return structs.replace(record, history=history[surplus:], forgotten=forgotten + surplus)
