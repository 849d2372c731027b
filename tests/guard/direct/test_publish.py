import pytest
from msgspec import structs

from forge.errors import GitLabError
from guard.decide import decide
from guard.publish import Publisher, note_what_was_kept
from guard.standing import stamped
from ledger.markers import Called, HandedOver, Judged, Kept, TakenOver, Why, marker_in
from ledger.pushes import Whose
from rules.words import Verdict
from tests.support.facts import (
    AGENT,
    HEAD,
    HEALER,
    MAINTAINER,
    NOW,
    OLDER,
    at,
    issue,
    job,
    marker_note,
    note,
    push,
    run,
    system_note,
    thread,
)
from tests.support.memory import Shop, error
from tests.support.snapshots import judged, observed, snapshot, work

RUNNING = (run(status="running"),)
HELD = {"mr": {"labels": ("hold",)}}
TAKEN_OVER = work(whose=Whose.TAKEN_OVER, foreign=(push(by=MAINTAINER),))


@pytest.fixture
def shop():
    return Shop()


def publisher_of(shop, seen):
    shop.mrs[7] = seen.mr
    return Publisher(seen, shop.policy, shop.merge_writer)


def publish(shop, seen):
    publisher = publisher_of(shop, seen)
    publisher.publish(decide(seen, shop.policy))
    return publisher


def calls(shop):
    return [marker_in(data["body"], Called) for name, _, data in shop.writes if name == "called"]


def test_a_verdict_is_a_note_and_a_label_and_is_not_written_twice(shop):
    first = publish(shop, snapshot(note("Hello."), runs=RUNNING))
    publish(shop, first.snapshot)

    assert [path for _, path, _ in shop.writes] == ["merge_requests/7/notes", "merge_requests/7"]
    assert (first.snapshot.mr.labels, first.notes_posted) == (("mergeguard::wait",), 1)
    assert first.snapshot.record == stamped(decide(snapshot(runs=RUNNING), shop.policy), shop.policy)
    assert first.snapshot.notes[1].body.startswith("**Wait**")


def test_a_change_in_the_stamps_alone_is_not_written(shop):
    first = publish(shop, snapshot(runs=RUNNING))
    pipeline = structs.replace(RUNNING[0].pipeline, updated_at=at(30))

    publish(shop, structs.replace(first.snapshot, runs=(run(pipeline=pipeline),)))

    assert shop.wrote == ["judged", "label"]


def test_a_new_verdict_edits_the_note_and_replaces_the_label(shop):
    labels = ("bug", "mergeguard::hold")

    publisher = publish(
        shop, snapshot(note("Hello."), record=judged(Verdict.HOLD), runs=RUNNING, mr={"labels": labels})
    )

    assert shop.writes[0][1] == "merge_requests/7/notes/5"
    assert shop.writes[1][2] == {"add_labels": "mergeguard::wait", "remove_labels": "mergeguard::hold"}
    assert (publisher.snapshot.record.verdict, publisher.notes_posted) == (Verdict.WAIT, 0)
    assert (publisher.snapshot.mr.labels, publisher.snapshot.notes[1:]) == (
        ("bug", "mergeguard::wait"),
        [note("Hello.")],
    )


@pytest.mark.parametrize("status", [403, 404])
def test_a_note_that_is_not_ours_to_edit_is_replaced_by_a_new_one(shop, status):
    shop.write_errors["merge_requests/7/notes/5"] = error(status)

    assert publish(shop, snapshot(record=judged())).notes_posted == 1


def test_any_other_failure_to_edit_is_an_error(shop):
    shop.write_errors["merge_requests/7/notes/5"] = error(500)

    with pytest.raises(GitLabError):
        publish(shop, snapshot(record=judged()))


def test_a_new_title_undrafts_and_only_our_own_changes_enter_the_snapshot(shop):
    publisher = publisher_of(shop, snapshot(mr={"draft": True, "labels": ("mergeguard::merge",)}))
    shop.change(labels=("hold",))

    publisher.update(decide(snapshot(), shop.policy), title="New")

    mr = publisher.snapshot.mr
    assert (mr.title, mr.draft, mr.labels) == ("New", False, ("mergeguard::merge",))


def test_a_label_alone_leaves_a_draft_a_draft(shop):
    assert publish(shop, snapshot(mr={"draft": True})).snapshot.mr.is_draft


@pytest.mark.parametrize(
    ("mode", "runs", "due"), [("auto", {}, True), ("advise", {}, False), ("auto", {"runs": RUNNING}, False)]
)
def test_before_a_merge_with_kept_findings_a_label_says_that_a_note_is_due(mode, runs, due):
    shop = Shop(mode=mode)

    publish(shop, snapshot(note("mergeguard keep left-pad"), observations=(observed(),), **runs))

    assert ("mergeguard-note-due" in shop.mrs[7].labels) is due


def test_entering_a_hold_calls_the_owners_once_about_what_is_theirs(shop):
    seen = snapshot(runs=RUNNING, mr={"labels": ("hold", "do-not-merge"), "source_project_id": 10})

    first = publish(shop, seen)
    publish(shop, first.snapshot)

    assert calls(shop) == [Called(since=NOW, head=HEAD, codes=("mr.fork", "stop.label"))]
    assert shop.writes[2][2]["body"].startswith(
        "@maintainer This merge request needs a person. It comes from a fork"
    )
    assert first.notes_posted == 2


def test_while_the_agent_has_to_act_nobody_is_called(shop):
    publish(shop, snapshot(runs=(run(job("test", "failed")),), **HELD))

    assert calls(shop) == []


@pytest.mark.parametrize(
    ("since", "head", "news"),
    [(at(5), HEAD, []), (at(5), OLDER, [("mr.fork",)]), (at(1), HEAD, [("mr.fork", "stop.label")])],
)
def test_a_new_hold_calls_again_and_a_new_head_does_but_for_a_persons_own_stop(shop, since, head, news):
    called = marker_note(Called(since=since, head=head, codes=("mr.fork", "stop.label")))

    publish(
        shop, snapshot(called, record=judged(Verdict.HOLD), mr={"labels": ("hold",), "source_project_id": 10})
    )

    assert [each.codes for each in calls(shop)] == news


@pytest.mark.parametrize(
    ("commit", "news"),
    [
        (HEAD, ("stop.label",)),
        (
            OLDER,
            ("mr.conflict", "pipeline.canceled", "pipeline.job_missing", "stop.label", "caps.handed_over"),
        ),
    ],
)
def test_a_hand_over_of_this_head_has_told_the_owners_of_its_failures(shop, commit, news):
    handed_over = marker_note(HandedOver(why=Why.GAVE_UP, commit=commit), HEALER)
    conflict = structs.replace(snapshot().landing, conflicts=("app.py",))

    publish(shop, snapshot(handed_over, landing=conflict, runs=(run(status="canceled"),), **HELD))

    assert [each.codes for each in calls(shop)] == [news]


def test_stepping_back_retires_the_verdict_and_its_label_and_says_so_once(shop):
    seen = snapshot(record=judged(), authorship=TAKEN_OVER, mr={"labels": ("mergeguard::wait",)})

    publish(shop, seen)

    assert (shop.wrote, shop.mrs[7].labels) == (["judged", "label", "taken_over"], ())
    assert marker_in(shop.writes[0][2]["body"], Judged).verdict is Verdict.IGNORE
    assert shop.writes[2][1] == "merge_requests/7/notes"
    assert shop.writes[2][2]["body"].startswith("**Handed over** · `maintainer` pushed")


@pytest.mark.parametrize("record", [None, judged(Verdict.IGNORE)])
def test_once_it_has_stepped_back_it_writes_nothing(shop, record):
    publish(shop, snapshot(marker_note(TakenOver()), record=record, authorship=TAKEN_OVER))

    assert shop.wrote == []


@pytest.mark.parametrize(
    ("demanded", "resolved"), [(True, ["merge_requests/7/discussions/thread-1"]), (False, [])]
)
def test_open_talk_with_the_guard_is_resolved_where_the_project_demands_it(shop, demanded, resolved):
    threads = [
        thread(
            marker_note(TakenOver(), minute=1, resolvable=True), note("On it.", AGENT, 2, resolvable=True)
        ),
        thread(marker_note(TakenOver(), minute=3, resolvable=True, resolved=True)),
        thread(marker_note(TakenOver(), minute=4)),
        thread(note("Why?", minute=6, resolvable=True)),
    ]
    project = {"only_allow_merge_if_all_discussions_are_resolved": demanded}

    assert publisher_of(shop, snapshot(threads=threads[1:], project=project)).resolve_own_threads() is False
    assert publisher_of(shop, snapshot(threads=threads, project=project)).resolve_own_threads() is demanded
    assert [path for _, path, _ in shop.writes] == resolved


def tell_the_issues(shop, *records):
    shop.add(labels=("mergeguard-note-due",))
    shop.say(*map(marker_note, records))
    shop.replies["merge_requests/7/closes_issues"] = [issue(11), issue(12), issue(13, project_id=10)]
    shop.replies["issues/11/notes"] = [marker_note(Kept(merge_request=7))]
    shop.replies["issues/12/notes"] = [marker_note(Kept(merge_request=6))]
    note_what_was_kept(shop.state(), shop.merge_writer, 7)


@pytest.mark.parametrize("verdict", [Verdict.MERGE, Verdict.WAIT])
def test_each_closed_issue_of_the_project_learns_once_what_was_kept(shop, verdict):
    tell_the_issues(shop, judged(verdict, kept={"left-pad": "maintainer"}))

    (_, path, data), _ = shop.writes
    assert (path, marker_in(data["body"], Kept), shop.mrs[7].labels) == (
        "issues/12/notes",
        Kept(merge_request=7),
        (),
    )
    assert data["body"].startswith("!7 is merged.") and "`left-pad`, kept by" in data["body"]


@pytest.mark.parametrize(
    "records", [[], [judged(Verdict.MERGE)], [judged(Verdict.HOLD, kept={"left-pad": "maintainer"})]]
)
def test_with_nothing_kept_or_a_merge_against_the_verdict_only_the_label_goes(shop, records):
    tell_the_issues(shop, *records)

    assert shop.wrote == ["label"]


def test_a_hand_over_does_not_repeat_an_earlier_call(shop):
    called = marker_note(Called(since=at(5), head=HEAD, codes=("stop.label",)))
    handed_over = marker_note(HandedOver(why=Why.GAVE_UP, commit=HEAD), HEALER, 11)

    publish(shop, snapshot(called, handed_over, record=judged(Verdict.HOLD), **HELD))

    assert calls(shop) == []


@pytest.mark.parametrize(("minute", "start"), [(1, "@maintainer **Handed over**"), (0, "**Handed over**")])
def test_the_owners_are_told_when_a_new_target_makes_an_old_push_count(shop, minute, start):
    retargeted = system_note("changed target branch from `a` to `main`", minute=minute)

    publish(shop, snapshot(retargeted, authorship=TAKEN_OVER))

    assert shop.writes[-1][2]["body"].startswith(start)


def test_the_owners_are_told_when_the_guards_own_rebase_altered_the_change(shop):
    publish(shop, snapshot(authorship=work(whose=Whose.TAKEN_OVER, foreign=(push(by=HEALER),))))

    assert shop.writes[-1][2]["body"].startswith("@maintainer **Handed over**")
