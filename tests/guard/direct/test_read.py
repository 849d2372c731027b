import pytest
from msgspec import structs

from forge.facts import CommitParents, Variable
from guard.read import read_snapshot, with_people
from guard.snapshot import Landing, Snapshot, Target
from ledger.markers import HandedOver, Reverted, Why
from ledger.pushes import Authorship, Whose
from tests.support.facts import (
    AGENT,
    DEVELOPER,
    HEAD,
    HEALER,
    MAINTAINER,
    MERGER,
    NOW,
    OLDER,
    TIP,
    approver,
    at,
    issue,
    job,
    label_event,
    marker_note,
    note,
    pipeline,
    push,
    run,
    system_note,
)
from tests.support.memory import Shop, error
from tests.support.snapshots import observed, snapshot

DAY = 24 * 60
TRIAL = "mergeguard-trial/1-20260302T120000-a"


@pytest.fixture
def shop():
    shop = Shop()
    shop.agent_opens()
    return shop


def read(shop, **tokens):
    return read_snapshot(shop.state(**tokens), shop.mrs[7])


def test_an_agents_work_is_read_with_its_evidence(shop):
    shop.say(note("Hello."))
    shop.replies["merge_requests/7/resource_label_events"] = [label_event("remove", "hold")]
    shop.git.branches[TRIAL] = TIP

    seen = read(shop)

    assert (seen.now, seen.project, seen.mr) == (NOW, shop.project, shop.mrs[7])
    assert (seen.authorship.whose, seen.revert, seen.on_train) == (Whose.AGENT, None, False)
    assert (seen.notes, seen.label_events) == ([note("Hello.")], (label_event("remove", "hold"),))
    assert seen.runs == (run(job(), pipeline=shop.mrs[7].head_pipeline),)
    assert seen.landing == Landing(
        target_tip=TIP, paths=("feature.py",), author_emails=("agent@example.com",)
    )
    assert (seen.target, [each.branch for each in seen.trials]) == (Target(), [TRIAL])
    assert seen.accounts.people == {MAINTAINER.id: 40}


@pytest.mark.parametrize(
    ("policy", "state", "pusher"),
    [({}, "closed", AGENT), ({"agents": []}, "opened", AGENT), ({}, "opened", MAINTAINER)],
)
def test_of_what_is_closed_or_a_persons_nothing_more_is_read(policy, state, pusher):
    shop = Shop(**policy)
    mr = shop.agent_opens(state=state)
    shop.pushes = [push(by=pusher)]

    bare = {"accounts": shop.state().accounts, "authorship": Authorship(whose=Whose.PERSON)}
    assert read(shop) == Snapshot(now=NOW, project=shop.project, mr=mr, **bare)
    assert not [call for call in shop.calls if call.startswith("merge_requests/")]


def test_of_unproven_work_only_the_notes_are_read(shop):
    shop.pushes.clear()
    shop.say(note("Hello."))

    assert (read(shop).landing, read(shop).notes) == (None, [note("Hello.")])


def test_a_revert_brings_its_own_authorship_and_belongs_to_no_trial():
    shop, branch = Shop(live={"revert": "merge"}), "mergeguard/revert-5-for-12"
    shop.git.commit("bad", TIP, {"app.py": "2\n"}, branch="main")
    shop.git.commit("undo", "bad", {"app.py": "1\n"}, branch=branch)
    shop.git.branches[TRIAL] = TIP
    shop.pushes.append(push(None, "undo", HEALER, 1, branch))
    shop.add(5, state="merged", merge_user=MERGER, merge_commit_sha="bad")
    shop.add(7, source_branch=branch, sha="undo")
    assert read(shop).revert is None

    shop.file_incident(Reverted(suspect=5, by=7))
    seen = read(shop)
    assert (seen.authorship, seen.landing.paths, seen.trials) == (seen.revert.work, ("app.py",), ())
    assert shop.git.prefetched[0] == {"bad", "undo"}

    shop.change(state="closed")
    assert read(shop).revert is None


@pytest.mark.parametrize(("trains", "queued"), [(True, True), (True, False), (None, True)])
def test_the_train_is_asked_about_only_where_there_is_one(shop, trains, queued):
    shop.set_project(merge_trains_enabled=trains)
    shop.put_on_train(7 if queued else 8)

    assert read(shop).on_train is bool(trains and queued)


@pytest.mark.parametrize(
    ("status", "reply", "names"),
    [
        ("success", [Variable(key="SKIP", value="a secret")], ("SKIP",)),
        ("success", error(403), None),
        ("running", error(403), ()),
    ],
)
def test_the_names_of_a_green_pipelines_variables_are_read(status, reply, names):
    shop = Shop()
    shop.agent_opens(status=status)
    shop.replies["pipelines/100/variables"] = reply

    assert read(shop).runs[0].variables == names


def test_a_pipeline_from_before_a_change_of_target_is_no_evidence(shop):
    shop.say(system_note("changed target branch from `a` to `main`"))

    assert read(shop).runs is None


def test_behind_its_target_it_is_measured_by_what_would_land(shop):
    shop.git.commit(HEAD, TIP, {"feature.py": "1\n", "same.py": "1\n"})
    shop.git.commit("moved", TIP, {"same.py": "1\n"}, branch="main", email="maintainer@example.com")

    assert read(shop).landing == Landing(
        target_tip="moved",
        paths=("feature.py",),
        behind=True,
        untested_paths=("same.py",),
        author_emails=("agent@example.com",),
    )


def test_the_trees_of_the_tip_the_fork_point_and_each_commit_are_fetched_together(shop):
    shop.git.commit("moved", TIP, branch="main")
    shop.git.commit("second", HEAD, branch="feature")
    shop.pushes.append(push(HEAD, "second", minute=20))
    shop.change(sha="second")

    assert read(shop).landing.author_emails == ("agent@example.com",)
    assert shop.git.prefetched[0] == {"moved", TIP, HEAD, "second"}


def test_with_a_conflict_it_is_measured_from_where_it_forked(shop):
    shop.git.commit(HEAD, TIP, {"feature.py": "1\n", "same.py": "1\n"})
    shop.git.commit("moved", TIP, {"feature.py": "2\n", "same.py": "1\n"}, branch="main")

    landing = read(shop).landing

    assert (landing.conflicts, landing.paths) == (("feature.py",), ("feature.py", "same.py"))


def test_an_unrelated_history_is_not_measured(shop):
    shop.git.commit(HEAD, "", {"feature.py": "1\n"})

    assert read(shop).landing == Landing(target_tip=TIP, related=False)


@pytest.mark.parametrize(("tested", "untested"), [("first", ("second.py",)), ("second", ())])
def test_merged_results_have_tested_the_target_up_to_their_first_parent(shop, tested, untested):
    shop.git.commit("first", TIP, {"first.py": "1\n"})
    shop.git.commit("second", "first", {"second.py": "1\n"}, branch="main")
    shop.replies["merge_requests/7/pipelines"] = [pipeline(ref="refs/merge-requests/7/merge", sha="merged")]
    shop.replies["repository/commits/merged"] = CommitParents(id="merged", parent_ids=(tested, HEAD))

    assert read(shop).landing.untested_paths == untested


def test_lines_added_and_removed_are_counted_where_the_policy_has_a_limit():
    shop = Shop(agent={"approval": {"over_lines": 0}})
    shop.agent_opens(files={"app.py": "2\n3\n", "new.py": "1\n"})

    assert read(shop).landing.changed_lines == 4


def test_the_heal_accounts_role_is_looked_up_only_when_a_rebase_is_due(shop):
    shop.set_project(merge_method="ff")
    read(shop)
    assert f"members/all/{HEALER.id}" not in shop.calls

    shop.git.commit("moved", TIP, branch="main")
    assert (read(shop).can_rebase, read(shop, healer=MAINTAINER).can_rebase) == (True, False)


def test_the_target_has_its_freezes_and_while_it_is_red_the_incidents_that_this_repairs(shop):
    shop.has_label("mergeguard-freeze")
    shop.issues.append(issue(1, labels=("mergeguard-freeze",)))
    shop.git.commit("elsewhere", TIP)
    shop.file_incident(iid=12)
    shop.file_incident(iid=13, commit="elsewhere")
    shop.change(description="Closes #12 and #13")
    assert read(shop).target == Target(freeze_issues=(shop.issues[0],))

    shop.ran(job("test", "failed"))
    target = read(shop).target
    assert ([each.issue.iid for each in target.repairs], target.holds_failing_commit) == ([12, 13], (12,))
    assert target.health.fails_too("test")


def merged(shop, iid, minute, by=MERGER, **fields):
    shop.add(
        iid, state="merged", merge_user=by, **{"merged_at": at(minute), "updated_at": at(minute)} | fields
    )


def test_the_guards_merges_of_the_last_24_hours_are_counted(shop):
    merged(shop, 1, 60 - DAY)
    merged(shop, 2, 61 - DAY)
    merged(shop, 3, 0, merged_at=None)
    merged(shop, 4, 0, MAINTAINER)

    assert (read(shop).target.merges_today, read(shop).target.merges_since_green) == (2, 0)


@pytest.mark.parametrize(
    ("status", "anchor", "count"), [("success", TIP, 1), ("failed", TIP, 1), ("success", OLDER, 0)]
)
def test_merges_since_green_count_from_an_hour_before_the_last_green_or_the_oldest_pipeline(
    shop, status, anchor, count
):
    shop.ran(job(), status=status, sha=anchor, created_at=at(-3 * DAY))
    shop.git.commit("landed", TIP, branch="main")
    merged(shop, 1, -3 * DAY - 61, merge_commit_sha="landed")
    merged(shop, 2, -3 * DAY - 60, merge_commit_sha="landed")
    merged(shop, 3, 0, merge_commit_sha=TIP)

    assert (read(shop).target.merges_today, read(shop).target.merges_since_green) == (1, count)


def test_a_recent_green_pipeline_does_not_shorten_the_day(shop):
    shop.ran(job())
    shop.git.commit("landed", TIP, branch="main")
    merged(shop, 1, 61 - DAY)

    assert read(shop).target.merges_today == 1


@pytest.mark.parametrize("rule", [{}, {"always": True}, {"paths": ["docs/"]}, {"over_lines": 0}])
def test_approvals_are_read_if_the_policy_may_ask_for_one(rule):
    shop = Shop(agent={"approval": rule})
    shop.agent_opens()
    shop.approve(approver())

    assert read(shop).approvers == ((approver(),) if rule else ())


def hold_in_a_job(shop):
    shop.replies["pipelines/100/jobs"].append(job("red_check", "failed", 2, allow_failure=True))
    shop.report(2, "red_check", {"gate": "red_check", "outcome": "hold", "findings": [observed().finding]})


@pytest.mark.parametrize(
    "cause",
    [
        hold_in_a_job,
        lambda shop: shop.say(marker_note(HandedOver(why=Why.GAVE_UP, commit=HEAD), HEALER)),
        lambda shop: shop.replies["pipelines/100/jobs"].append(job("test", "failed", 0)),
        lambda shop: shop.replies["merge_requests/7/pipelines"].append(pipeline("failed", 99)),
        lambda shop: (shop.ran(job("test", "failed")), shop.file_incident(), shop.change(title="Fix #12")),
    ],
    ids=["finding", "hand-over", "retry", "second pipeline", "repair"],
)
def test_approvals_are_read_if_one_could_lift_something(shop, cause):
    shop.approve(approver())
    cause(shop)

    assert read(shop).approvers == (approver(),)


@pytest.mark.parametrize(
    ("seen", "matters"),
    [
        (snapshot(approvers=(approver(),)), True),
        (snapshot(note("mergeguard keep left-pad"), observations=(observed(),)), True),
        (snapshot(note("mergeguard keep left-pad")), False),
        (snapshot(note("Hello."), observations=(observed(),)), False),
        (snapshot(note("Why?", DEVELOPER, resolved_by=MAINTAINER)), True),
        (snapshot(note("Why?", resolved_by=MAINTAINER)), False),
        (snapshot(system_note("marked this merge request as **ready**")), True),
        (snapshot(system_note("marked this merge request as **draft**"), note("It is **ready**")), False),
        (snapshot(label_events=(label_event("remove", "hold"),)), True),
        (snapshot(label_events=(label_event("add", "hold"),)), False),
        (snapshot(target=Target(freeze_issues=(issue(closed_by=MAINTAINER),))), True),
    ],
)
def test_only_those_who_did_what_takes_a_person_are_looked_up(shop, seen, matters):
    known = structs.replace(shop.state().accounts, people={MAINTAINER.id: 40} if matters else {})

    assert with_people(shop.state(), seen) == structs.replace(seen, accounts=known)


def test_what_is_up_to_date_is_measured_by_one_comparison(shop):
    read(shop)

    assert shop.git.commands == ["diff-tree"]
