"""Ways to break the product from outside, one at a time, to show that the simulation notices."""

from dataclasses import dataclass
from itertools import count, islice
from unittest import mock

from gates.static import STATIC_GATES
from guard import rules
from guard.queue.result import BatchResult, BatchStatus
from tests.simulation.episode import THEMES, simulate

# The theme in which each is most often the only thing in the way. The long run has all of them in turn.
RULES = {
    "same_project": "forks",
    "target_is_allowed": "targets",
    "pushes_are_proven": "late_events",
    "is_exact_and_needed": "live",
    "is_no_trials_work": "trials",
    "commits_are_its_own": "borrowing",
    "emails_are_its_own": "emails",
    "merges_cleanly": "empty",
    "findings_are_settled": "extras",
    "belongs_to_head": "no_pipeline",
    "nothing_failed": "bugs",
    "ran_to_the_end": "unfinished",
    "required_jobs_passed": "missing_job",
    "was_not_steered": "steering",
    "retries_within_cap": "flaky",
    "external_statuses_passed": "outside_statuses",
    "no_hold_label": "labels",
    "no_open_thread": "threads",
    "no_objection_in_a_comment": "talk",
    "not_set_back_to_draft": "drafts",
    "no_changes_requested": "reviews",
    "not_closed_by_a_person": "closing",
    "no_stop_on_its_issue": "orders",
    "no_stop_was_left_behind": "successors",
    "is_no_duplicate": "twins",
    "approved_where_asked": "approvals",
    "not_handed_over": "giving_up",
    "agent_is_done": "drafts",
    "target_has_not_moved": "crowding",
    "parent_has_merged": "stacks",
    "did_not_fail_on_the_tip": "clashes",
    "was_tested_on_the_tip": "rush",
    "no_declared_freeze": "freezes",
    "outside_freeze_windows": "window",
    "default_branch_is_healthy": "red_main",
    "merges_within_caps": "daily_cap",
    "no_other_merge_under_way": "busy",
    "gitlab_agrees": "blockers",
}
NOT_SIMULATED = {
    "bots_have_reviewed",
    "holds_of_jobs_are_settled",
    "target_will_run_ci",
    "has_stopped_changing",
}
"""They need a review bot, a running gate, a merge train, and a change before each of six readings."""
GATES = {
    "human_only_files": "human_only",
    "task_files": "tasks",
    "security_gate": "secrets",
    "test_integrity": "tests",
    "itemator": "extras",
}


@dataclass(frozen=True)
class Switch:
    theme: str
    patch: object


def _without_rule(name):
    lists = {group: getattr(rules, group) for group in ("ALWAYS", "ON_AN_AGENTS_WORK")}
    kept = {group: tuple(rule for rule in lists[group] if rule.__name__ != name) for group in lists}
    return mock.patch.multiple(rules, **kept)


def _without_gate(name):
    return mock.patch(
        "guard.findings.STATIC_GATES", tuple(gate for gate in STATIC_GATES if gate.name != name)
    )


def _take_the_last_word(actor, mr=None):
    actor.reading.see(mr=mr or actor._settled())
    actor.reading.note(is_last_word=True, awaited_gitlab=True)


SWITCHES = {
    **{name: Switch(theme, _without_rule(name)) for name, theme in RULES.items()},
    **{name: Switch(theme, _without_gate(name)) for name, theme in GATES.items()},
    "the second look": Switch("labels", mock.patch("guard.act.Actor._read_again", _take_the_last_word)),
    "the look after a merge": Switch("labels", mock.patch("guard.aftermath._report_late_stops")),
    "the batch's result": Switch(
        "clashes", mock.patch("guard.queue.run.read_result", lambda *_: BatchResult(BatchStatus.PASSED))
    ),
    "the batch's removal": Switch("rush", mock.patch("forge.writers.HealWriter.delete_branch")),
    "the budgets": Switch("bugs", mock.patch("autoheal.budget.Budget.allowed", lambda _, action: action)),
    "the memory of requests": Switch(
        "bugs",
        mock.patch.multiple("ledger.attempts.Attempts", request_for=lambda *_: None, commits=frozenset()),
    ),
    "the deadlines": Switch("no_pipeline", mock.patch("guard.decide._escalated", lambda found, *_: found)),
    "the memory of calls": Switch("labels", mock.patch("guard.calls.standing_calls", lambda *_: [])),
    "the memory of verdicts": Switch("labels", mock.patch("guard.snapshot.Snapshot.record_of_head", None)),
    "the rebase": Switch("crowding", mock.patch("forge.writers.HealWriter.rebase")),
}


def hunt(name, steps, most_episodes):
    """The first episode that ends in a violation, or the last one tried; and the steps that it took in all."""
    switch, taken = SWITCHES[name], 0
    with switch.patch:
        for seed in islice(count(THEMES.index(switch.theme), len(THEMES)), most_episodes):
            outcome = simulate(seed, steps)
            taken += outcome.tally["steps"]
            if outcome.promise:
                break
    return outcome, taken
