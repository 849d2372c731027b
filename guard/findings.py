"""Runs the static gates on what would really land. Only this run counts: a CI job's result can be forged."""

import hashlib
import threading
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial

from msgspec import structs

from forge.diff import Diff
from forge.facts import Issue, Note
from forge.system_notes import EDITS, Did, assigned, did, mentions
from gates.change import MOST_ISSUES, Change, RequestingIssue
from gates.runner import run_gate, turned_on
from gates.static import STATIC_GATES
from guard.messages import without_draft_prefix
from guard.snapshot import Observation, Snapshot
from guard.source import Source
from ledger.answers import rejected_names, spelling
from ledger.markers import Split, described
from ledger.read.closing import closed_by
from ledger.read.pipelines import read_hold
from ledger.read.project import ProjectState
from rules.policy import RUNNING_GATE_JOBS, Policy
from rules.text import one_line
from rules.words import Finding, GateResult, Outcome

_GATES_FOR_A_REVERT = ("human_only_files", "security_gate")
"""The others would object to taking back tests, a task's status or a dependency, which is its purpose."""
_BLIND_TO_THE_ISSUE = ("human_only_files", "security_gate", "test_integrity")
_ONE_AT_A_TIME = threading.Lock()
"""A sweep visits several projects at once. The gates share parsers, and a large change takes much memory."""


def read_findings(source: Source, snapshot: Snapshot) -> tuple[Observation, ...]:
    state, mr, (diff, _) = source.state, snapshot.mr, source.change(snapshot)
    if diff is None:
        return ()
    cited, gates = _cited(state, snapshot), _Gates(source, snapshot.policies(state.policy))
    change = Change(
        diff=diff,
        today=snapshot.now.date(),
        title=without_draft_prefix(mr),
        description=mr.description or "",
        branch=mr.source_branch,
        issue=RequestingIssue.of_issues(cited),
        is_repair=bool(snapshot.incidents),
        project_path=state.project.path_with_namespace,
        ci_config_path=state.project.ci_config_path or "",
    )
    if cited and (len(cited) > 1 or _issue_matters(gates, change)):
        trusted = [issue for issue in cited if _is_trusted(state, snapshot, issue)]
        change = replace(change, issue=RequestingIssue.of_issues(trusted))
    results = [*gates.run(change), *_rejected_by_name(gates, snapshot, change)]
    return _blocking(snapshot, diff, [*results, *_weakened_by_repair(gates, snapshot, change)])


def read_job_holds(source: Source, snapshot: Snapshot) -> tuple[Observation, ...]:
    """The job cannot know that the change is a repair, where a running gate's hold is a failure."""
    jobs = (job for run in snapshot.every_run for job in run.jobs)
    held = list(filter(None, (read_hold(source.state.reader, job) for job in jobs)))
    if not held or (diff := source.change(snapshot)[0]) is None:
        return ()
    if snapshot.incidents or any(request.marker.by_job for request in snapshot.attempts.requests):
        held = [_as(Outcome.FAIL, each) if each.gate in RUNNING_GATE_JOBS else each for each in held]
    return _blocking(snapshot, diff, held)


class _Gates:
    """No gate runs twice on the same input."""

    def __init__(self, source: Source, policies: list[Policy]) -> None:
        self.source, self._policies = source, policies

    def run(self, change: Change, names: Collection[str] | None = None) -> list[GateResult]:
        results = []
        for policy in self._policies:
            for gate in (
                each for each in turned_on(STATIC_GATES, policy) if names is None or each.name in names
            ):
                with _ONE_AT_A_TIME:
                    key = (gate.name, change, repr(policy))
                    results.append(self.source.once(key, partial(run_gate, gate, change, policy)))
        return results


def _blocking(snapshot: Snapshot, diff: Diff, results: list[GateResult]) -> tuple[Observation, ...]:
    found: dict[tuple[str, str, str, int], Observation] = {}
    for result in (each for each in results if not snapshot.revert or each.gate in _GATES_FOR_A_REVERT):
        for finding in filter(lambda finding: finding.blocks, result.findings):
            place = (finding.code, finding.name, finding.path, finding.line)
            if place not in found or finding.outcome is Outcome.FAIL:
                found[place] = Observation(gate=result.gate, finding=finding, content_key=_key(finding, diff))
    return tuple(found.values())


def _as(outcome: Outcome, result: GateResult) -> GateResult:
    return GateResult.of(result.gate, (structs.replace(each, outcome=outcome) for each in result.findings))


def _issue_matters(gates: _Gates, change: Change) -> bool:
    """Learning who wrote an issue and who was given it takes three calls. Most changes pass with it and without."""
    names = [gate.name for gate in STATIC_GATES if gate.name not in _BLIND_TO_THE_ISSUE]
    results = (result for each in (change, replace(change, issue=None)) for result in gates.run(each, names))
    return any(finding.blocks for result in results for finding in result.findings)


def _cited(state: ProjectState, snapshot: Snapshot) -> list[Issue]:
    """An issue from `mergeguard split` names a thing because a person did not want it yet."""
    every = [*closed_by(state, snapshot.mr), *(each.issue for each in snapshot.incidents)]
    own = {issue.iid: issue for issue in every if issue.project_id == state.project.id}
    return [issue for issue in list(own.values())[:MOST_ISSUES] if not described(issue, Split)]


def _rejected_by_name(gates: _Gates, snapshot: Snapshot, change: Change) -> Iterator[GateResult]:
    """What a person wants out stays a finding, whichever issue the agent comes up with next."""
    if names := rejected_names(snapshot.notes, snapshot.accounts):
        unasked = replace(change, issue=RequestingIssue(""), title="", description="", branch="")
        for result in gates.run(unasked, ["itemator"]):
            yield GateResult.of(
                result.gate, (each for each in result.findings if spelling(each.name) in names)
            )


def _is_trusted(state: ProjectState, snapshot: Snapshot, issue: Issue) -> bool:
    """The agent chooses what to cite, so an issue counts only if it was given to it, and no agent edited it."""
    accounts = state.with_people([issue.author])
    if issue.author.id not in accounts.guard and not accounts.is_person(issue.author):
        return False
    notes = state.reader.issue_notes(issue.iid)
    by_agents = {did(note) for note in notes if note.author.id in accounts.agents}
    if not EDITS.isdisjoint(by_agents):
        return False
    work = snapshot.authorship
    is_assigned = any(user.id in work.agent_ids for user in issue.assignees) and Did.ASSIGN not in by_agents
    names = {push.username for push in work.pushes if push.user_id in work.agent_ids}

    def gives_it(note: Note) -> bool:
        said = assigned(note) if note.system else note.body
        return mentions(said, names) and (
            note.author.id in accounts.guard or state.with_people([note.author]).is_person(note.author)
        )

    is_its_incident = any(each.issue.iid == issue.iid for each in snapshot.incidents)
    return (
        is_assigned
        or is_its_incident
        or mentions(issue.description or "", names)
        or any(map(gives_it, notes))
    )


def _weakened_by_repair(gates: _Gates, snapshot: Snapshot, change: Change) -> list[GateResult]:
    """Finds tests that a fix weakened.

    Compares the tests with those that failed, which also shows a weakening of the agent's own new tests.

    For a test of the target that fails the change. For its own, the agent may be right, so a person decides.
    """
    failed = [request.marker.commit for request in snapshot.attempts.requests if request.marker.by_job]
    if not failed or failed[0] == snapshot.head:
        return []
    mirror, diff, repair = gates.source.state.mirror, change.diff, replace(change, is_repair=True)

    def since_the_failure() -> Diff | None:
        before = mirror.merged(diff.base.id, failed[0]) if mirror.obtain(failed[0]) else None
        return Diff(mirror, before.tree, diff.head.id) if before and not before.conflicts else None

    whole = gates.run(repair, ["test_integrity"])
    if not whole or (since := gates.source.once((diff, failed[0]), since_the_failure)) is None:
        return whole
    of_target = {
        (finding.path, finding.name) for each in whole for finding in each.findings if finding.blocks
    }
    findings = [
        finding
        if (finding.path, finding.name) in of_target
        else structs.replace(finding, outcome=Outcome.HOLD)
        for result in gates.run(replace(repair, diff=since), ["test_integrity"])
        for finding in result.findings
        if finding.blocks and (finding.path in diff.paths or finding.path not in diff.base.entries)
    ]
    return [GateResult.of("test_integrity", findings)]


def _key(finding: Finding, diff: Diff) -> str:
    changed = {
        file.path: file for file in diff.files if file.path == finding.path or file.path in finding.paths
    }
    versions = [(path, file.new and (file.new.mode, file.new.id)) for path, file in sorted(changed.items())]
    identity = (finding.code, one_line(finding.name), versions or diff.head.id)
    return hashlib.sha256(ascii(identity).encode()).hexdigest()[:20]
