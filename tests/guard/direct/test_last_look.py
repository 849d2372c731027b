import pytest
from msgspec import structs

from forge.facts import StateEvent
from guard.last_look import with_last_look
from guard.snapshot import LastLook, Predecessor
from ledger.markers import HandedOver, TakenOver, Why
from tests.support.facts import (
    ACCOUNTS,
    AGENT,
    DEVELOPER,
    HEAD,
    HEALER,
    MAINTAINER,
    MERGER,
    OLDER,
    REPORTER,
    REVIEW_BOT,
    approver,
    at,
    issue,
    label_event,
    marker_note,
    note,
    system_note,
)
from tests.support.memory import Shop
from tests.support.snapshots import snapshot, work

DAY = 24 * 60
FREEZE = "Mergeguard-Freeze"
TAKEN_OFF = [("add", FREEZE), ("remove", FREEZE, AGENT)]


@pytest.fixture
def shop():
    return Shop(hold_labels=["Hold"])


def look(shop, **fields):
    return with_last_look(
        shop.state(), snapshot(accounts=structs.replace(ACCOUNTS, people={REPORTER.id: 20}), **fields)
    )


def closed_before(shop, *notes, labels=(), closer=AGENT):
    shop.add(5, state="closed", closed_by=closer)
    shop.say(*notes, iid=5)
    shop.replies["merge_requests/5/resource_label_events"] = [label_event("add", *each) for each in labels]


def once_frozen(shop, events, iid=12, **fields):
    shop.has_label(FREEZE)
    shop.issues.append(issue(iid, **fields))
    shop.replies[f"issues/{iid}/resource_label_events"] = [
        label_event(*each, id=n) for n, each in enumerate(events)
    ]


def test_with_no_traces_it_costs_no_look_at_approvals_or_issues(shop):
    assert look(shop).last_look == LastLook()
    assert not {"issues", "merge_requests/7/approvals"} & set(shop.calls)


def test_whoever_reopened_it_is_looked_up(shop):
    events = (
        StateEvent(id=1, state="closed", user=DEVELOPER),
        StateEvent(id=2, state="reopened", user=MAINTAINER),
    )
    shop.replies["merge_requests/7/resource_state_events"] = events

    seen = look(shop)

    assert (seen.last_look.state_events, seen.accounts.people) == (
        events,
        {REPORTER.id: 20, MAINTAINER.id: 40},
    )


def test_a_merge_into_the_same_branch_that_began_within_a_day_is_under_way(shop):
    shop.add(1, state="locked", sha=OLDER, updated_at=at(60 - DAY))
    shop.add(2, state="locked", sha=OLDER, updated_at=at(59 - DAY))
    shop.add(3, state="locked", sha=OLDER, target_branch="release")
    shop.add(4)

    assert look(shop).last_look.being_merged == (1,)


@pytest.mark.parametrize(
    ("notes", "fields", "had_a_say"),
    [
        ([], {"closer": MAINTAINER}, True),
        ([], {"labels": [("HOLD",)]}, True),
        ([], {"labels": [("bug",), (None,), ("hold", AGENT)]}, False),
        ([note("No.")], {}, True),
        ([system_note("marked this merge request as **draft**")], {}, True),
        ([system_note("requested changes")], {}, True),
        (
            [note("Sorry.", AGENT), system_note("mentioned in #1"), marker_note(TakenOver(), HEALER)],
            {},
            False,
        ),
    ],
)
def test_a_person_had_a_say_in_a_predecessor_by_closing_holding_or_commenting(shop, notes, fields, had_a_say):
    closed_before(shop, *notes, **fields)

    assert look(shop).last_look.predecessors == (
        Predecessor(iid=5, person_had_a_say=had_a_say, handed_over=False),
    )


@pytest.mark.parametrize(("why", "final"), [(Why.GAVE_UP, True), (Why.SILENCE, False)])
def test_a_predecessor_passes_on_a_final_hand_over(shop, why, final):
    closed_before(shop, marker_note(HandedOver(why=why, commit=HEAD), HEALER))

    assert look(shop).last_look.predecessors[0].handed_over is final


def test_a_predecessor_makes_approvals_matter(shop):
    closed_before(shop)
    shop.approve(approver())

    assert look(shop, approvers=(approver(DEVELOPER),)).approvers == (approver(DEVELOPER),)
    assert look(shop).approvers == (approver(),)
    assert look(shop).accounts.is_person(MAINTAINER)


@pytest.mark.parametrize(
    ("events", "fields", "stands"),
    [
        (TAKEN_OFF, {}, True),
        ([("add", FREEZE), ("remove", FREEZE, REVIEW_BOT), ("add", FREEZE, AGENT)], {}, True),
        ([*TAKEN_OFF, ("remove", "bug"), ("remove", None)], {}, True),
        (TAKEN_OFF, {"state": "closed", "closed_by": AGENT}, True),
        (TAKEN_OFF, {"closed_by": DEVELOPER}, True),
        (TAKEN_OFF, {"state": "closed", "closed_by": DEVELOPER}, False),
        ([("add", FREEZE), ("remove", FREEZE, DEVELOPER)], {}, False),
        ([("add", FREEZE, AGENT), ("remove", FREEZE, AGENT)], {}, False),
    ],
)
def test_a_freeze_outlives_its_label_unless_a_person_ended_it(shop, events, fields, stands):
    once_frozen(shop, [("add", FREEZE)], 11, labels=(FREEZE,))
    once_frozen(shop, events, **fields)

    assert look(shop).last_look.unlabelled_freezes == ((shop.issues[1],) if stands else ())


def test_nobody_is_looked_up_for_an_issue_that_never_froze(shop):
    once_frozen(shop, [("add", "bug")], state="closed", closed_by=MAINTAINER)

    assert look(shop).last_look == LastLook()
    assert f"members/all/{MAINTAINER.id}" not in shop.calls


@pytest.mark.parametrize(
    ("merges", "back_to"),
    [
        ([(MERGER, -60), (MERGER, -30), (MAINTAINER, 0)], -30),
        ([(MERGER, -20 * DAY)], -20 * DAY),
        ([(MERGER, -200 * DAY)], 60 - 90 * DAY),
        ([], 60 - 7 * DAY),
    ],
)
def test_issues_are_read_back_to_ten_minutes_before_the_guards_last_merge(shop, merges, back_to):
    for iid, (by, minute) in enumerate(merges):
        shop.add(iid, state="merged", merge_user=by, merged_at=at(minute), updated_at=at(minute))
    once_frozen(shop, TAKEN_OFF, 11, created_at=at(back_to - 11))
    once_frozen(shop, TAKEN_OFF, 12, created_at=at(back_to - 10))

    assert [each.iid for each in look(shop).last_look.unlabelled_freezes] == [12]
    assert shop.calls.count("merge_requests") == (1 if back_to > -DAY else 2)


def test_an_open_merge_request_whose_head_it_holds_is_a_predecessor_too(shop):
    shop.add(5, sha=OLDER)

    seen = look(shop, authorship=work(commits=frozenset({OLDER})))

    assert [each.iid for each in seen.last_look.predecessors] == [5]
