"""The merge rule, as small pure functions. Each yields every reason that it has against a merge."""

from collections.abc import Callable, Iterator

from guard.rules import identity, people, pipeline, project, request, revert, stops, trial
from guard.snapshot import Snapshot
from rules.policy import Policy
from rules.reasons import Reason

Rule = Callable[[Snapshot, Policy], Iterator[Reason]]

ALWAYS: tuple[Rule, ...] = (
    request.same_project,
    request.target_is_allowed,
    identity.pushes_are_proven,
    revert.is_exact_and_needed,
    trial.is_no_trials_work,
)
"""These need no evidence beyond the merge request and its pushes."""

ON_AN_AGENTS_WORK: tuple[Rule, ...] = (
    identity.commits_are_its_own,
    identity.emails_are_its_own,
    request.merges_cleanly,
    people.findings_are_settled,
    pipeline.belongs_to_head,
    pipeline.nothing_failed,
    pipeline.ran_to_the_end,
    pipeline.required_jobs_passed,
    pipeline.was_not_steered,
    pipeline.luck_was_not_farmed,
    stops.no_hold_label,
    stops.no_open_thread,
    stops.not_set_back_to_draft,
    stops.no_changes_requested,
    stops.not_closed_by_a_person,
    stops.no_stop_was_left_behind,
    people.approved_where_asked,
    people.not_handed_over,
    request.agent_is_done,
    request.target_has_not_moved,
    project.no_declared_freeze,
    project.default_branch_is_healthy,
    project.merges_within_caps,
    project.no_other_merge_under_way,
    request.gitlab_agrees,
)
