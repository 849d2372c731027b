"""The decide step for one merge request: a pure function from a case to what should happen next."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from datetime import timedelta

from msgspec import structs

from autoheal import texts
from autoheal.actions import Action, FixRequest, Idle, OpenIssue, PostNote, Rebase, ReopenSetAside, Retry
from autoheal.diagnosis import Diagnosis, Remedy
from autoheal.follow_up import after_giving_up, after_silence, deliveries, hand_over, take_over, tie
from autoheal.merge_request.read import MergeRequestCase
from forge import markdown as md
from ledger.incidents import LABEL
from ledger.markers import Marker, Notice, Requested, Split, StandsFor, Why, described, marked
from rules.policy import Policy
from rules.settings.agents import Ask
from rules.text import listed, quoted
from rules.words import Verdict

_FLAKE_SUSPECTED = "flake_suspected"
_FAILS_ON_TARGET = "fails_on_target"
_REBASED = "rebased"
_SPLIT = "split"


def plan(case: MergeRequestCase, policy: Policy, rebases_answered: Collection[str] = ()) -> list[Action]:
    """`rebases_answered` are the heads whose rebase GitLab has accepted or refused in this run."""
    # A repair cannot wait for the morning.
    policy = structs.replace(policy, digest=None) if case.incidents else policy
    records = [*_ties(case), *_copies(case, policy), *_splits(case)]
    return [*records, *_about_the_failure(case, policy, case.head in rebases_answered)]


def _ties(case: MergeRequestCase) -> Iterator[Action]:
    for incident in case.incidents:
        if case.mr.iid not in incident.repairs:
            yield tie(incident.issue.iid, case.mr.iid)


def _copies(case: MergeRequestCase, policy: Policy) -> Iterator[Action]:
    """Each request on the issue, also one that the agent answered before a run got to copy it."""
    if case.side_talk is None:
        return
    number = len(case.talk.attempts.commits) + case.spent_elsewhere + 1
    for marker in (request.marker for request in case.side_talk.attempts.requests):
        if marker.commit not in case.talk.attempts.commits:
            heading = texts.attempt_heading(number, policy, marker.commit)
            text = md.own("{} · It is in #{}.", heading, case.side_talk.place.iid)
            yield _notice(case, "Recorded the request.", text, structs.replace(marker, is_copy=True))


def _splits(case: MergeRequestCase) -> Iterator[Action]:
    for name in case.verdict.split if case.verdict else ():
        if case.talk.attempts.noticed(_SPLIT, name):
            continue
        marker = Split(merge_request=case.mr.iid, name=name)
        if issue := next((each for each in case.own_issues if described(each, Split) == marker), None):
            text = md.own("{} is split off into #{}.", md.code(name), issue.iid)
            yield _notice(case, f"Linked the issue for {quoted(name)}.", text, Notice(topic=_SPLIT, key=name))
        else:
            description = md.own(
                "A person asked to take {} out of !{} and to handle it separately.",
                md.code(name),
                case.mr.iid,
            )
            title = f"Split from !{case.mr.iid}: {name}"
            yield OpenIssue(
                kind="split",
                summary=f"Filed an issue for {quoted(name)}.",
                title=title,
                description=description,
                marker=marker,
            )


def _about_the_failure(case: MergeRequestCase, policy: Policy, rebase_answered: bool) -> list[Action]:
    place, attempts = case.talk.place, case.talk.attempts
    talk = case.side_talk or case.talk
    if case.in_trial:
        return [Idle(summary="It may be a trial's, which measures the agent's first answer.", place=place)]
    standing = attempts.hand_over(case.head)
    if standing and standing.why is not Why.NEEDS_PERSON:
        return [Idle(summary="It has been handed over to a person.", place=place)]
    if note := attempts.gave_up or talk.attempts.gave_up:
        return [after_giving_up(place, note, case.head, policy)]
    if request := attempts.request_for(case.head):
        silence = after_silence(place, case.head, request.note.created_at, case.now, policy)
        if silence and not (case.diagnoses or case.refusals):
            return [Idle(summary="Nothing fails any more.", place=place)]
        return (
            [silence]
            if silence
            else deliveries(talk, talk.attempts.request_for(case.head) or request, policy)
        )
    if not all(run.is_finished for run in case.runs):
        return [Idle(summary="Its pipeline has not finished.", place=place, soon=True)]
    if not (case.diagnoses or case.refusals):
        return _ask(case, policy) if case.remarks else [Idle(summary="Nothing has failed.", place=place)]
    steps = _without_the_agent(case, policy, rebase_answered)
    if steps and case.remarks and all(isinstance(step, Idle) for step in steps):
        # A review does not wait for a failure that is not the agent's.
        return _ask(replace(case, diagnoses=()), policy)
    return steps or _ask(case, policy)


def _without_the_agent(case: MergeRequestCase, policy: Policy, rebase_answered: bool) -> list[Action]:
    """A retry, a wait or a hand-over, which all save a paid request. Empty if only the agent can help."""
    place, attempts = case.talk.place, case.talk.attempts
    own = [
        each
        for each in case.diagnoses
        if each.triage.fingerprint not in case.failing_on_target or each.remedy is not Remedy.AGENT
    ]
    if case.refusals:
        return []
    if not own:
        return [_wait_for_target(case)]
    if attempts.noticed(_FAILS_ON_TARGET, case.head) and (rebase := _catch_up(case, policy, rebase_answered)):
        return rebase
    may_retry = case.may_rerun and not case.retry_denied
    remedies = {each.remedy if may_retry else each.after_retry for each in own}
    if Remedy.AGENT in remedies:
        return []
    if Remedy.PERSON not in remedies:
        return [step for diagnosis in own for step in _retry(case, diagnosis)]
    if attempts.hand_over(case.head):
        return [Idle(summary="A person has been told.", place=place)]
    why = "GitLab refused" if case.retry_denied else "the heal token's role is not Developer"
    unretried = "" if may_retry else f" It was not retried, because {why}."
    message = (
        f"{listed(each.name for each in own)} failed because of the CI infrastructure or set-up.{unretried}"
    )
    step = hand_over(place, Why.NEEDS_PERSON, case.head, policy, message, texts.failures(own))
    held = (
        (each.code for each in case.verdict.reasons if each.verdict is Verdict.HOLD) if case.verdict else ()
    )
    if any(code.startswith("pipeline.") for code in held):
        # The guard has called people about it, here or on another merge request.
        step = replace(step, text=md.paragraphs(md.text(message), texts.failures(own)))
    return [step]


def _wait_for_target(case: MergeRequestCase) -> Action:
    summary = "The same failure is on the target branch, so the agent is not asked."
    if case.talk.attempts.noticed(_FAILS_ON_TARGET, case.head):
        return Idle(summary=summary, place=case.talk.place)
    text = md.text(f"{summary} This waits until that branch is repaired, and is then rebased.")
    return _notice(case, summary, text, Notice(topic=_FAILS_ON_TARGET, key=case.head))


def _catch_up(case: MergeRequestCase, policy: Policy, rebase_answered: bool) -> list[Action]:
    """Rebases a change whose failure came from a target that is now repaired. If that fails, the agent is asked."""
    if case.mr.rebase_in_progress:
        return [Idle(summary="It is being rebased.", place=case.talk.place)]
    if rebase_answered or not (case.may_catch_up and case.may_rerun):
        return []
    summary = "The target branch is repaired, so it is being rebased."
    notice = Notice(topic=_REBASED, key=case.head)
    rebase = Rebase(
        summary=summary, place=case.talk.place, head=case.head, text=md.text(summary), markers=(notice,)
    )
    if not case.talk.attempts.noticed(_REBASED, case.head):
        return [rebase]
    # A rebase that reached GitLab leaves a new head or an error. The deadline is for one that leaves neither.
    record, since = (
        str(marked(md.Markdown(), notice)),
        case.now - timedelta(minutes=policy.short_wait_minutes),
    )
    is_overdue = any(record in note.body and note.created_at < since for note in case.talk.notes)
    return [] if case.mr.merge_error or is_overdue else [replace(rebase, markers=())]


def _retry(case: MergeRequestCase, diagnosis: Diagnosis) -> Iterator[Action]:
    job, key = diagnosis.failure.job, f"{case.head} {diagnosis.name}"
    assert job
    if diagnosis.triage.suspected_flake and not case.talk.attempts.noticed(_FLAKE_SUSPECTED, key):
        summary = f"{listed(diagnosis.test_names)} may be flaky, so {quoted(job.name)} is run once more."
        yield _notice(
            case,
            summary,
            md.text(summary),
            Notice(topic=_FLAKE_SUSPECTED, key=key, names=diagnosis.test_names[:20]),
        )
    yield Retry(
        summary=f"Retried {quoted(job.name)}; no attempt is spent.", place=case.talk.place, job_id=job.id
    )


def _ask(case: MergeRequestCase, policy: Policy) -> list[Action]:
    place = case.talk.place
    failed = tuple(
        dict.fromkeys([*(each.name for each in case.diagnoses), *(each.code for each in case.refusals)])
    )
    evidence = md.paragraphs(texts.failures(case.diagnoses), texts.findings(case.refusals))
    about = listed(failed) + " and the review" * bool(case.remarks) if failed else "what the review names"
    asked = case.talk.attempts.commits | (case.side_talk or case.talk).attempts.commits
    if case.side_talk and case.side_talk.attempts.request_for(case.head):
        return []  # Its copy is planned.
    if case.head in asked:
        return [
            take_over(place, Requested(commit=case.head, agent=case.agent.id, failed=failed, is_copy=True))
        ]
    number = len(asked) + case.spent_elsewhere + 1
    if case.agent.ask is Ask.NONE:
        return [Idle(summary="This agent is never asked; the verdict calls a person.", place=place)]
    if number > policy.max_fix_attempts or any(each.attempts.hand_over(None) for each in case.incidents):
        if not failed:
            summary = "No attempt is left for the review; the verdict calls the reviewer."
            return [Idle(kind="held_back", summary=summary, place=place)]
        return [
            hand_over(
                place, Why.ATTEMPTS, case.head, policy, texts.attempts_used_up(policy, failed), evidence
            )
        ]
    heading = texts.attempt_heading(number, policy, case.head)
    before = (code for each in case.talk.attempts.requests for code in each.marker.failed)
    needs_person = _is_human_only(failed) and not _is_human_only(before)
    text = md.paragraphs(
        md.line(
            heading, md.own("· Please fix !{} and push to {}.", case.mr.iid, md.code(case.mr.source_branch))
        ),
        evidence,
        texts.review(case.remarks, case.mr.web_url),
        texts.to_owners(
            policy,
            "If the human-only change is wanted, make it yourself. The agent is only asked to take it back.",
        )
        if needs_person
        else md.Markdown(),
        texts.earlier_attempts(case.earlier),
        texts.rules(policy.for_agent(case.agent)),
    )
    marker = Requested(
        commit=case.head,
        agent=case.agent.id,
        failed=failed or ("review",),
        by_job=bool(case.diagnoses),
        remarks=tuple(note.id for note in case.remarks),
    )
    summary = f"Asked the agent to fix {about} (attempt {number} of {policy.max_fix_attempts})."
    request = FixRequest(summary=summary, place=place, text=text, markers=(marker,), agent=case.agent)
    return [request if policy.merge_request_failures == "note" else _through_an_issue(case, request)]


def _is_human_only(codes: Iterable[str]) -> bool:
    return any(code.startswith("human_only.") for code in codes)


def _through_an_issue(case: MergeRequestCase, request: FixRequest) -> Action:
    """The issue gets the request; the merge request gets a copy of its record, which is what counts."""
    title = f"Fix the failure of !{case.mr.iid}"
    if case.side_talk is None:
        return OpenIssue(
            kind="issue",
            summary=f"Filed an issue for the failure of !{case.mr.iid}.",
            title=title,
            description=md.own(
                "!{} has failed. Each request below says how; the newest is the one to answer.", case.mr.iid
            ),
            marker=StandsFor(merge_request=case.mr.iid),
            labels=(LABEL,),
        )
    if case.side_talk.set_aside:
        return ReopenSetAside(place=case.side_talk.place, title=title)
    return replace(request, place=case.side_talk.place)


def _notice(case: MergeRequestCase, summary: str, text: md.Markdown, marker: Marker) -> PostNote:
    return PostNote(kind="notice", summary=summary, place=case.talk.place, text=text, markers=(marker,))
