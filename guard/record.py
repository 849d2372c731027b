"""What a verdict note remembers. What rests on an unread fact stays as the last record had it."""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any, Protocol, TypeVar

from msgspec import structs

from guard import reviews, talk
from guard.rules import identity, people, queue, request, stops
from guard.snapshot import Snapshot
from guard.unread import Unread, known
from ledger.answers import Choice
from ledger.markers import Judged, PastVerdict
from ledger.read.former_issues import last_change
from rules.policy import Mode, Policy
from rules.text import one_line
from rules.words import Verdict

T = TypeVar("T")

MOST_REASONS_RECORDED = 40
MOST_VERDICTS_RECORDED = 30
_MOST_KEYS_RECORDED = 500
_MOST_ISSUES_RECORDED = 100
_CLOCK_ERROR = timedelta(seconds=2)


class Ask(Protocol):
    def __call__(self, name: str, question: Callable[[], T], otherwise: T) -> T: ...


def new_record(snapshot: Snapshot, policy: Policy, verdict: Judged, ask: Ask) -> Judged:
    """The record to store, with what earlier records must pass on.

    `verdict` holds all the reasons, and nothing of earlier records yet.
    """
    earlier, same_head, mr = snapshot.record or verdict, snapshot.record_of_head, snapshot.mr

    def answers(choice: Choice) -> dict[str, str]:
        given = people.answered(snapshot, policy, snapshot.observations)
        return {
            one_line(each.finding.name): said.by for each, said in given if said and said.choice is choice
        }

    def issues() -> tuple[int, ...]:
        own = (each.iid for each in known(snapshot.issues) if each.project_id == snapshot.project.id)
        return tuple(dict.fromkeys([*earlier.issues, *own]))[:_MOST_ISSUES_RECORDED]

    def other_issues() -> tuple[tuple[int, int], ...]:
        named = ((each.project_id, each.iid) for each in known(snapshot.issues))
        others = (each for each in named if each[0] != snapshot.project.id)
        return tuple(dict.fromkeys([*earlier.other_issues, *others]))[:_MOST_ISSUES_RECORDED]

    def issues_as_of() -> datetime:
        known(snapshot.issues)
        return last_change(mr, snapshot.notes, snapshot.authorship.pushes, snapshot.accounts)

    questions: dict[str, Callable[[], Any]] = {
        "open_to_answers": lambda: dict(
            list(people.open_to_answers(snapshot, snapshot.observations).items())[:_MOST_KEYS_RECORDED]
        ),
        "findings": lambda: tuple(talk.finding_names(snapshot)[-_MOST_KEYS_RECORDED:]),
        "issues": issues,
        "other_issues": other_issues,
        "issues_as_of": issues_as_of,
        "review": lambda: reviews.for_the_agent(snapshot, policy)[:_MOST_KEYS_RECORDED],
        "former_reviewers": lambda: talk.requests_of_former_members(snapshot),
        "hold_label_events": lambda: tuple(
            event.id for event in stops.standing_hold_events(snapshot, policy)
        ),
        "foreign_commits": lambda: identity.foreign_commits(snapshot)[:_MOST_KEYS_RECORDED],
        "refusal": lambda: request.standing_refusal(snapshot),
        "blame": lambda: queue.standing_blame(snapshot, policy),
        "batch": lambda: queue.batch_that_tested_it(snapshot, policy),
        "would_queue": lambda: verdict.verdict is Verdict.MERGE and queue.would_be_queued(snapshot, policy),
        "flaky": lambda: tuple(name for run in snapshot.every_run for name in run.flaky_jobs),
        "repairs": lambda: tuple(incident.issue.iid for incident in snapshot.incidents),
        "kept": lambda: answers(Choice.KEEP),
        "split": lambda: tuple(answers(Choice.SPLIT)),
    }
    # These speak of one head only.
    carried = earlier if same_head else structs.replace(earlier, refusal=None, blame=None, flaky=(), split=())
    is_ready = verdict.verdict is Verdict.MERGE or reviews.PENDING in verdict.codes
    will_undraft = is_ready and policy.mode is Mode.AUTO
    record = structs.replace(
        verdict,
        since=earlier.since if earlier.verdict is verdict.verdict else snapshot.now,
        reasons=verdict.reasons[:MOST_REASONS_RECORDED],
        draft_title=(mr.title if will_undraft else "") if mr.is_draft else earlier.draft_title,
        rebase_asked=snapshot.acted.asked_rebase or bool(same_head and same_head.rebase_asked),
        pipeline_asked=snapshot.acted.asked_pipeline or bool(same_head and same_head.pipeline_asked),
        review_asked=snapshot.acted.asked_review or bool(same_head and same_head.review_asked),
        acknowledged=tuple(sorted({*earlier.acknowledged, *snapshot.acted.reacted_to})),
        queued=verdict.codes == ("gitlab.on_train",),
        **{name: ask(name, question, getattr(carried, name)) for name, question in questions.items()},
    )
    return _with_history(record, snapshot)


def _with_history(record: Judged, snapshot: Snapshot) -> Judged:
    """It grows only with a new verdict, head or set of codes, so an unchanged state still writes nothing."""
    earlier = snapshot.record
    state = (record.head, record.verdict, set(record.codes))
    if earlier and (earlier.head, earlier.verdict, set(earlier.codes)) == state:
        return structs.replace(record, history=earlier.history, forgotten=earlier.forgotten)
    past, forgotten = (earlier.verdicts, earlier.forgotten) if earlier else ((), 0)
    runs = () if isinstance(snapshot.pipelines, Unread) else snapshot.every_run
    # The server's time is known only roughly. This dates a verdict after its causes and before its effects.
    moments = (
        snapshot.now - _CLOCK_ERROR,
        snapshot.mr.updated_at,
        *(each.at for each in past[-1:]),
        *(push.at for push in snapshot.authorship.pushes),
        *(note.created_at for note in snapshot.notes),
        *(job.finished_at for run in runs for job in run.jobs if job.finished_at),
    )
    history = (*past, PastVerdict(max(moments), record.head, record.verdict, record.codes))
    surplus = max(len(history) - MOST_VERDICTS_RECORDED, 0)
    return structs.replace(record, history=history[surplus:], forgotten=forgotten + surplus)
