import pytest

from forge.errors import GitLabError
from forge.facts import Rights
from guard.judge import Guard
from ledger.markers import Judged, TakenOver, latest
from rules.errors import MergeguardError
from rules.words import GateResult, Verdict
from tests.support.facts import (
    ACCOUNTS,
    AGENT,
    HEAD,
    HEALER,
    MAINTAINER,
    OLDER,
    TIP,
    issue,
    job,
    marker_note,
    note,
    policy,
    push,
)
from tests.support.memory import NO_GATES, Shop, error
from tests.support.snapshots import finding, judged
from tests.support.verdicts import recorded_verdict

MERGE = ["judged", "label", "merge"]


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr("forge.transport.pause", lambda seconds: None)


def opened(*jobs, mode="auto", **fields):
    shop = Shop(mode=mode)
    shop.agent_opens(*jobs, **fields)
    return shop


@pytest.fixture
def shop():
    return opened()


def guard_of(shop):
    return Guard(shop.state(), shop.merge_writer, shop.heal_writer)


def judge(shop, **options):
    return guard_of(shop).judge(shop.mrs[7], **options)


def record(shop):
    return latest(shop.replies["merge_requests/7/notes"], Judged, ACCOUNTS).marker


def flags(judgement):
    return {name for name in ("merged", "rebased", "stood") if getattr(judgement, name)}


@pytest.mark.parametrize(
    ("mode", "writes", "done"),
    [("auto", MERGE, {"merged"}), ("advise", MERGE[:2], set()), ("shadow", [], set())],
)
def test_the_mode_says_how_far_it_goes(mode, writes, done):
    shop = opened(mode=mode)

    judgement = judge(shop)

    assert (shop.wrote, flags(judgement), judgement.mode) == (writes, done, mode)
    assert (judgement.decision.verdict, judgement.snapshot.head, shop.git.fetches) == (Verdict.MERGE, HEAD, 1)


def test_without_a_writer_it_is_a_dry_run_on_one_reading(shop):
    guard = Guard(shop.state(), None)

    verdicts = [guard.judge(shop.mrs[7]).decision.verdict for _ in range(2)]

    assert (verdicts, shop.wrote, shop.git.fetches) == ([Verdict.MERGE] * 2, [], 1)


@pytest.mark.parametrize(("state", "done"), [("merged", {"merged"}), ("closed", set())])
def test_what_is_not_open_is_left_alone(state, done):
    shop = opened(state=state)

    assert (flags(judge(shop)), shop.wrote) == (done, [])


def test_from_a_branch_that_a_person_took_over_it_steps_back(shop):
    shop.git.commit("theirs", HEAD, {"app.py": "2\n"}, branch="feature")
    shop.pushes.append(push(HEAD, "theirs", MAINTAINER, 20))
    shop.change(sha="theirs")

    assert (flags(judge(shop)), shop.wrote) == (set(), ["taken_over"])


def test_another_verdict_is_published_without_a_last_look():
    shop = opened(job("test", "failed"))

    judgement = judge(shop)

    assert (judgement.decision.verdict, judgement.snapshot.head, judgement.mode) == (
        Verdict.REFUSE,
        HEAD,
        "auto",
    )
    assert shop.wrote == ["judged", "label"]
    assert not {"merge_requests/7", "merge_requests/7/resource_state_events"} & set(shop.calls)


@pytest.mark.parametrize("status", ["mergeable", "checking"])
def test_the_last_look_comes_before_any_merge(status):
    shop = opened(detailed_merge_status=status)
    shop.add(8, state="locked", sha=OLDER)

    assert judge(shop).decision.codes == {"target.busy"}


def test_a_listed_merge_request_is_read_again_before_it_is_judged(shop):
    listed = shop.mrs[7]
    shop.change(labels=("hold",))

    assert guard_of(shop).judge(listed, is_listed=True).decision.codes == {"stop.label"}
    assert shop.made_room == 1


@pytest.mark.parametrize(
    ("branch", "agents", "is_read"),
    [
        ("feature", {}, False),
        ("mergeguard/revert-5-for-12", {}, True),
        ("mergeguard/revert-5-for-12", {"agents": []}, False),
    ],
)
def test_a_listed_one_that_no_agent_pushed_is_read_only_if_it_may_be_a_revert(branch, agents, is_read):
    shop = Shop(**agents)
    shop.pushes.append(push(by=HEALER, branch=branch))
    shop.add(source_branch=branch)

    judge(shop, is_listed=True)

    assert ("merge_requests/7" in shop.calls) is is_read


@pytest.mark.parametrize(
    ("mode", "writer", "writes"), [("advise", True, ["called"]), ("shadow", True, []), ("advise", False, [])]
)
def test_a_verdict_that_stands_only_catches_up_on_a_call_that_was_not_made(mode, writer, writes):
    shop = opened(mode=mode, status="canceled")
    recorded_verdict(shop)

    judgement = Guard(shop.state(), shop.merge_writer if writer else None).judge(shop.mrs[7], is_listed=True)

    assert (flags(judgement), judgement.mode, judgement.snapshot.head) == ({"stood"}, mode, HEAD)
    assert (judgement.decision.codes, shop.wrote) == ({"pipeline.canceled"}, writes)


@pytest.mark.parametrize("stands", [True, False])
def test_no_merge_rests_on_what_was_read_for_an_earlier_verdict(stands):
    shop = opened(status="running")
    if stands:
        recorded_verdict(shop)
    second, guard = shop.agent_opens(iid=8, sha=OLDER, branch="second"), guard_of(shop)
    guard.judge(shop.mrs[7], is_listed=True)
    guard.judge(shop.add(9, state="closed", sha=TIP))
    shop.ran(job("test", "failed"))

    assert guard.judge(second).decision.codes == {"freeze.red_branch"}
    assert "merge_requests/8/resource_state_events" not in shop.calls


def test_after_a_merge_the_project_is_read_once_more(shop):
    second, guard = shop.agent_opens(iid=8, sha=OLDER, branch="second"), guard_of(shop)
    guard.judge(shop.add(9, state="closed", sha=TIP))

    assert guard.judge(shop.mrs[7]).merged and guard.judge(second).merged
    assert shop.git.fetches == 2


def test_no_merge_rests_on_a_policy_older_than_the_fetch(shop):
    guard = guard_of(shop)
    assert guard.state.policy.mode == "auto"
    shop.policy = policy(mode="advise", gates=NO_GATES)
    shop.git.commit("edit", TIP, {".mergeguard.yml": "edited"}, branch="main")

    assert (guard.judge(shop.mrs[7]).mode, shop.wrote) == ("advise", ["judged", "label"])


def test_under_a_policy_that_keeps_changing_nothing_merges(shop):
    def edited_again():
        shop.policy = policy(max_rebases=len(shop.calls), gates=NO_GATES)
        return b"edited"

    shop.replies["repository/files/.mergeguard.yml/raw"] = edited_again

    assert (judge(shop).decision.codes, shop.wrote) == ({"mr.changing"}, ["judged", "label"])


def test_facts_that_have_aged_are_read_again_before_anything_is_written(shop):
    guard = guard_of(shop)
    shop.seconds_waited = 60
    listed = shop.mrs[7]
    shop.change(state="closed")

    assert (guard.judge(listed).decision.codes, shop.wrote) == ({"mr.not_open"}, [])


def test_what_keeps_changing_waits_after_five_readings(shop):
    shop.replies["merge_requests/7"] = lambda: shop.change(description=str(len(shop.calls)))

    [why] = judge(shop).decision.reasons

    assert (why.code, why.message) == ("mr.changing", "It kept changing while it was judged.")
    assert (shop.git.fetches, "merge" in shop.wrote) == (5, False)


def test_facts_that_keep_ageing_are_read_three_times_and_then_used(shop):
    def slow_labels():
        shop.seconds_waited += 60
        return []

    shop.replies["labels"] = slow_labels

    assert (judge(shop).merged, shop.git.fetches) == (True, 3)


def test_a_rate_limit_on_the_merge_is_sat_out_twice(shop):
    shop.write_errors["merge_requests/7/merge"] = error(429)

    assert (judge(shop).decision.codes, shop.wrote.count("merge")) == ({"gitlab.not_merged"}, 3)


@pytest.mark.parametrize(
    ("change", "merges"), [({}, True), ({"sha": OLDER}, False), ({"state": "closed"}, False)]
)
def test_gitlabs_checking_is_waited_for_and_its_result_counts_for_the_same_head(change, merges):
    shop = opened(detailed_merge_status="checking")
    checking = shop.mrs[7]
    shop.change(detailed_merge_status="mergeable", **change)

    judgement = guard_of(shop).judge(checking)

    assert (judgement.merged, judgement.decision.codes) == (merges, set() if merges else {"gitlab.checking"})


@pytest.mark.parametrize(
    ("status", "waits"), [("unchecked", False), ("checking", False), ("preparing", True)]
)
def test_a_drafts_checking_is_not_waited_for(status, waits):
    shop = opened(mode="shadow", draft=True, detailed_merge_status=status)

    assert bool(judge(shop).decision.codes) is waits
    assert ("merge_requests/7" in shop.calls) is waits


@pytest.mark.parametrize("variables", [[], error(403)])
def test_an_account_that_may_not_merge_is_an_error_once_nothing_else_is_in_the_way(variables):
    shop = opened(user=Rights(can_merge=False))
    shop.replies["pipelines/100/variables"] = variables

    with pytest.raises(MergeguardError, match="may not merge into `main`"):
        judge(shop)
    assert shop.wrote == []

    shop.change(labels=("hold",))
    assert "stop.label" in judge(shop).decision.codes


@pytest.mark.parametrize(
    ("fields", "resolves"),
    [({}, 4), ({"detailed_merge_status": "discussions_not_resolved"}, 4), ({"labels": ("hold",)}, 0)],
)
def test_its_own_threads_are_resolved_only_before_a_merge_and_each_time_it_reads_again(fields, resolves):
    shop = opened(**fields)
    shop.set_project(only_allow_merge_if_all_discussions_are_resolved=True)
    shop.say(marker_note(TakenOver(), resolvable=True))

    assert not judge(shop).merged
    assert shop.wrote.count("resolve_thread") == resolves


def test_after_a_merge_the_issue_learns_what_was_kept():
    shop = opened(job(), job("red_check", "failed", 2, allow_failure=True))
    shop.report(2, "red_check", GateResult.of("red_check", [finding()]))
    shop.say(note("mergeguard keep left-pad"))
    shop.replies["merge_requests/7/closes_issues"] = [issue()]

    assert judge(shop).merged
    assert shop.wrote == [*MERGE, "kept", "label"]


@pytest.mark.parametrize(
    ("mode", "writer", "label", "done"),
    [
        ("auto", True, True, True),
        ("advise", True, True, False),
        ("auto", False, True, False),
        ("auto", True, False, False),
    ],
)
def test_notes_that_a_killed_run_owed_are_written_by_the_next(mode, writer, label, done):
    shop = Shop(mode=mode)
    shop.has_label("mergeguard-note-due" if label else "other")
    shop.add(5, state="merged", labels=("mergeguard-note-due",))
    shop.add(6, state="merged")
    shop.add(7, labels=("mergeguard-note-due",))

    Guard(shop.state(), shop.merge_writer if writer else None).write_notes_due()

    assert [path for _, path, _ in shop.writes] == (["merge_requests/5"] if done else [])


@pytest.mark.parametrize(
    ("labels", "earlier", "codes"),
    [
        (("hold",), [judged(queued=True)], {"stop.label"}),
        (("hold",), [judged()], {"stop.label", "gitlab.on_train"}),
        (("hold",), [], {"stop.label", "gitlab.on_train"}),
        ((), [judged(queued=True)], {"gitlab.on_train"}),
    ],
)
def test_the_guard_takes_off_the_train_what_it_put_there_and_may_no_longer_merge(labels, earlier, codes):
    shop = opened(labels=labels)
    shop.set_project(merge_trains_enabled=True)
    shop.put_on_train()
    shop.say(*map(marker_note, earlier))

    judgement = judge(shop)

    assert (judgement.decision.codes, judgement.snapshot.on_train) == (codes, "gitlab.on_train" in codes)
    assert ("off_train" in shop.wrote) is ("gitlab.on_train" not in codes)
    assert ("merge_requests/7/resource_state_events" in shop.calls) is (not labels)


def test_what_the_train_dropped_need_not_be_taken_off(shop):
    shop.say(marker_note(judged(queued=True)))

    assert (judge(shop).decision.codes, shop.wrote) == ({"gitlab.refused"}, ["judged", "label", "called"])


def test_a_draft_that_cannot_merge_after_all_is_put_back(shop):
    shop.say(marker_note(judged(draft_title="Draft: Add a feature")))
    shop.change(labels=("hold",))

    judge(shop)

    assert shop.wrote == ["judged", "label", "called", "redraft", "judged"]
    assert (record(shop).verdict, record(shop).draft_title) == (Verdict.HOLD, "")


@pytest.mark.parametrize(
    "delay",
    [
        lambda shop: shop.change(detailed_merge_status="checking"),
        lambda shop: shop.after_write.update(merge=None),
        lambda shop: shop.write_errors.update({"merge_requests/7/merge": error(409)}),
        lambda shop: (shop.set_project(merge_trains_enabled=True), shop.put_on_train()),
    ],
    ids=["checking", "not merged", "changing", "on the train"],
)
def test_a_draft_that_is_about_to_merge_stays_undrafted(shop, delay):
    shop.say(marker_note(judged(draft_title="Draft: Add a feature")))
    delay(shop)

    assert judge(shop).decision.verdict is Verdict.WAIT
    assert "redraft" not in shop.wrote


def behind(**fields):
    shop = opened(**fields)
    shop.set_project(merge_method="ff")
    shop.git.commit("moved", TIP, branch="main")
    return shop


def test_what_only_lacks_a_rebase_is_rebased_and_that_is_recorded():
    shop = behind(merge_error="An old error")

    judgement = judge(shop)

    assert (flags(judgement), shop.writes[0][1]) == ({"rebased"}, "merge_requests/7/rebase")
    assert (record(shop).codes, record(shop).rebase_asked) == (("target.rebasing",), True)
    assert "old error" not in record(shop).reasons[0].message


@pytest.mark.parametrize("status", [403, 409])
def test_a_rebase_that_is_refused_is_waited_for_like_any_other(status):
    shop = behind()
    shop.write_errors["merge_requests/7/rebase"] = error(status)

    assert judge(shop).decision.codes == {"target.rebasing"}


def test_any_other_failure_to_rebase_is_an_error():
    shop = behind()
    shop.write_errors["merge_requests/7/rebase"] = error(500)

    with pytest.raises(GitLabError):
        judge(shop)


def test_nothing_is_rebased_that_is_blocked_anyway_that_its_agent_rebases_or_without_a_rebaser():
    held, own, plain = behind(labels=("hold",)), behind(), behind()
    own.policy = policy(agent={"rebase": False}, gates=NO_GATES)

    judgements = [judge(held), judge(own), Guard(plain.state(), plain.merge_writer).judge(plain.mrs[7])]

    assert [flags(each) for each in judgements] == [set()] * 3
    assert "rebase" not in [*held.wrote, *own.wrote, *plain.wrote]


def test_one_run_rebases_once_onto_a_target():
    shop = behind()
    second, guard = shop.agent_opens(iid=8, sha=OLDER, branch="second"), guard_of(shop)

    assert (guard.judge(shop.mrs[7]).rebased, guard.judge(second).rebased) == (True, False)


def with_another_in_flight(onto="moved", by=HEALER, tip="rebased", **fields):
    shop = behind()
    shop.git.commit("rebased", onto, {"second.py": "1\n"})
    shop.git.branches["second"] = tip
    shop.pushes += [push(None, OLDER, AGENT, 20, "second"), push(OLDER, "rebased", by, 21, "second")]
    shop.git.commit(OLDER, TIP)
    shop.add(8, **{"source_branch": "second", "labels": ("mergeguard::wait",)} | fields)
    return shop


def test_a_rebase_waits_for_the_one_in_flight_unless_it_is_the_repair():
    shop = with_another_in_flight()
    assert not judge(shop).rebased

    shop.ran(job("test", "failed"))
    shop.file_incident()
    shop.change(title="Fix #12")
    assert judge(shop).rebased


@pytest.mark.parametrize(
    "other",
    [
        {"labels": ("mergeguard::refuse",)},
        {"target_branch": "release"},
        {"source_project_id": 10},
        {"source_branch": "without events"},
        {"by": AGENT},
        {"tip": OLDER},
        {"onto": TIP},
    ],
)
def test_only_a_waiting_rebase_by_the_guard_onto_the_present_tip_is_in_flight(other):
    assert judge(with_another_in_flight(**other)).rebased
