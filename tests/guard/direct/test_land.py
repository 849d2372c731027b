import pytest

from forge.errors import LostReply
from guard.decide import decide
from guard.land import Changed, Merged, land, put_draft_back, settled, without_draft_prefix
from guard.publish import Publisher
from guard.read import read_snapshot
from ledger.markers import Refusal
from rules.errors import MergeguardError
from tests.support.facts import HEAD, OLDER, TIP, approver, at, merge_request, note, pipeline, policy
from tests.support.memory import NO_GATES, Shop, error
from tests.support.snapshots import judged, snapshot

DRAFT = {"title": "Draft: Add a feature", "draft": True, "detailed_merge_status": "draft_status"}


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr("forge.transport.pause", taken.append)
    return taken


@pytest.fixture
def shop():
    shop = Shop()
    shop.agent_opens()
    return shop


def landed(shop, patient=True):
    state = shop.state()
    seen = read_snapshot(state, shop.mrs[7])
    shop.publisher = Publisher(seen, shop.policy, shop.merge_writer)
    return land(state, shop.publisher, decide(seen, shop.policy), patient=patient)


def words(decision):
    return [(each.code, each.message) for each in decision.reasons]


@pytest.mark.parametrize(
    ("title", "plain"),
    [
        ("Draft: Add", "Add"),
        (" [DRAFT] (draft) draft:Add", "Add"),
        ("Draft: Drafts: a draft: b", "Drafts: a draft: b"),
        ("Draft: ", "Merge feature"),
    ],
)
def test_draft_prefixes_go_and_a_title_is_never_empty(title, plain):
    assert without_draft_prefix(merge_request(title=title)) == plain


@pytest.mark.parametrize("busy", [{"state": "locked"}, {"detailed_merge_status": "checking"}])
def test_gitlab_is_given_a_few_seconds_to_settle(shop, pauses, busy):
    assert settled(shop.state(), shop.change(**busy).iid) == shop.mrs[7]
    assert pauses == [0, 0.2, 0.5, 1, 2, 4]


@pytest.mark.parametrize("done", [{}, {"state": "merged", "detailed_merge_status": "checking"}])
def test_reading_ends_once_it_has_settled(shop, pauses, done):
    replies = iter([merge_request(state="locked"), merge_request(**done)])
    shop.replies["merge_requests/7"] = replies.__next__

    assert (settled(shop.state(), 7), pauses) == (merge_request(**done), [0, 0.2])


def test_it_writes_the_verdict_and_merges_the_judged_commit(shop):
    assert landed(shop) == Merged()
    assert shop.wrote == ["judged", "label", "merge"]
    assert shop.writes[-1] == ("merge", "merge_requests/7/merge", {"sha": HEAD, "squash": False})
    assert shop.publisher.snapshot.record.draft_title == ""
    assert "merge_requests/7/approvals" not in shop.calls


def test_a_drafts_title_is_recorded_before_it_is_undrafted(shop):
    shop.change(**DRAFT)

    assert landed(shop) == Merged()
    assert (shop.wrote, shop.mrs[7].title) == (["judged", "undraft", "merge"], "Add a feature")
    assert shop.publisher.snapshot.record.draft_title == "Draft: Add a feature"


@pytest.mark.parametrize(
    ("option", "wish", "squashed"),
    [
        ("always", {}, True),
        ("never", {"squash": True}, False),
        ("default_off", {"squash": True}, True),
        ("default_on", {"squash_on_merge": True}, True),
    ],
)
def test_the_project_decides_on_squashing_or_leaves_it_to_the_merge_request(shop, option, wish, squashed):
    shop.set_project(squash_option=option)
    shop.change(**wish)

    landed(shop)

    assert shop.writes[-1][2]["squash"] is squashed


@pytest.mark.parametrize(
    "change",
    [
        {"state": "closed"},
        {"sha": OLDER},
        {"target_branch": "release"},
        {"draft": True},
        {"description": "Closes #1"},
        {"user_notes_count": 2},
        {"head_pipeline": pipeline("running")},
        {"head_pipeline": pipeline(id=101)},
        {"labels": ("mergeguard::merge", "hold")},
    ],
)
def test_a_merge_request_that_changed_after_the_verdict_is_judged_afresh(shop, change):
    shop.after_write["label"] = lambda: shop.change(**change)

    assert (landed(shop), shop.wrote) == (Changed(), ["judged", "label"])


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda shop: shop.git.branches.update(main=OLDER),
        lambda shop: shop.git.branches.update(feature=OLDER),
        lambda shop: shop.approve(),
        lambda shop: setattr(shop, "seconds_waited", 60),
    ],
    ids=["target", "source", "approval", "long wait"],
)
def test_so_is_one_whose_branch_moved_whose_approval_went_or_whose_facts_aged(shop, meanwhile):
    shop.policy = policy(gates=NO_GATES, approval={"always": True})
    shop.approve(approver())
    shop.after_write["label"] = lambda: meanwhile(shop)

    assert (landed(shop), shop.wrote) == (Changed(), ["judged", "label"])


def test_an_approval_that_stays_lets_it_merge(shop):
    shop.policy = policy(gates=NO_GATES, approval={"always": True})
    shop.approve(approver())

    assert landed(shop) == Merged()


@pytest.mark.parametrize(
    ("draft", "status", "code"),
    [
        (DRAFT, "not_approved", "gitlab.refused"),
        (DRAFT, "conflict", "gitlab.refused"),
        (DRAFT, "checking", "gitlab.checking"),
        (DRAFT, "ci_still_running", "gitlab.checking"),
        ({}, "not_approved", "gitlab.blocked"),
    ],
)
def test_what_gitlab_does_not_call_mergeable_is_not_sent(shop, draft, status, code):
    shop.change(**draft)
    shop.after_write = dict.fromkeys(["label", "undraft"], lambda: shop.change(detailed_merge_status=status))

    decision = landed(shop)

    assert (decision.codes, "merge" in shop.wrote) == ({code}, False)
    assert decision.record.refusal == (Refusal("0", status) if code == "gitlab.refused" else None)


def test_a_status_that_still_says_draft_is_no_merge(shop):
    shop.change(detailed_merge_status="draft_status")

    assert words(landed(shop)) == [("gitlab.not_merged", "GitLab still takes it for a draft.")]


def merge_ends(shop, failure=None, **after):
    def outcome():
        shop.change(**after)
        if failure:
            raise failure

    shop.after_write["merge"] = outcome


@pytest.mark.parametrize(
    ("failure", "after", "outcome"),
    [
        (LostReply("the merge", "it timed out"), {"state": "merged"}, Merged()),
        (None, {"state": "merged", "sha": OLDER}, Changed()),
        (None, {"sha": OLDER}, Changed()),
        (None, {"target_branch": "release"}, Changed()),
        (None, {"state": "closed"}, Changed()),
        (error(409), {}, Changed()),
        (error(429), {}, Changed()),
    ],
)
def test_reading_again_and_not_the_answer_says_whether_it_merged(shop, failure, after, outcome):
    merge_ends(shop, failure, **after)

    assert landed(shop) == outcome


@pytest.mark.parametrize(
    ("failure", "after", "said"),
    [
        (None, {}, "it answered 200"),
        (None, {"state": "locked", "detailed_merge_status": "not_open"}, "it answered 200"),
        (error(429), {}, "it answered 429"),
        (LostReply("the merge", "it timed out"), {}, "its answer was lost"),
    ],
)
def test_a_merge_that_did_not_happen_waits_for_the_next_run(shop, failure, after, said):
    merge_ends(shop, failure, **after)

    assert words(landed(shop, patient=False)) == [
        ("gitlab.not_merged", f"GitLab was asked to merge, {said}, and it is still open.")
    ]


@pytest.mark.parametrize(
    ("status", "told", "said"),
    [
        (400, None, "GitLab answered 400."),
        (406, None, "GitLab answered 406."),
        (422, "A hook said no", "A hook said no"),
    ],
)
def test_a_merge_that_gitlab_cannot_make_is_a_refusal_until_a_person_acts_again(shop, status, told, said):
    shop.say(note("Hello."))
    merge_ends(shop, error(status), merge_error=told)

    assert landed(shop).record.refusal == Refusal("10", "merge_failed", said)


def test_a_blocker_that_appeared_with_the_merge_is_reported(shop):
    merge_ends(shop, error(405), detailed_merge_status="not_approved")

    assert landed(shop).codes == {"gitlab.blocked"}


@pytest.mark.parametrize("status", [401, 403])
def test_a_missing_right_is_an_error_and_the_draft_is_put_back(shop, status):
    shop.change(**DRAFT)
    merge_ends(shop, error(status))

    with pytest.raises(MergeguardError, match="MERGEGUARD_MERGE_TOKEN may not merge into `main`"):
        landed(shop)
    assert shop.mrs[7].title == DRAFT["title"]


@pytest.mark.parametrize(("joins", "code"), [(True, "gitlab.on_train"), (False, "gitlab.not_merged")])
def test_where_there_is_a_train_it_is_put_on_that(shop, joins, code):
    shop.set_project(merge_trains_enabled=True)
    shop.after_write["train"] = shop.put_on_train if joins else None

    assert (landed(shop).codes, shop.wrote[-1]) == ({code}, "train")


@pytest.mark.parametrize(
    ("original", "now", "restored"),
    [
        ("[Draft] Add", "Add", "[Draft] Add"),
        ("Draft: ", "Merge feature", "Draft: "),
        ("[Draft] Add", "New", "Draft: New"),
    ],
)
def test_the_draft_is_put_back_without_undoing_a_new_title(shop, original, now, restored):
    publisher = Publisher(
        snapshot(record=judged(draft_title=original), mr={"title": now}), shop.policy, shop.merge_writer
    )

    put_draft_back(publisher)
    put_draft_back(publisher)

    assert (shop.wrote, shop.mrs[7].title) == (["redraft"], restored)
    assert publisher.snapshot.mr == merge_request(**DRAFT | {"title": restored})


@pytest.mark.parametrize("record", [None, judged()])
def test_what_the_guard_did_not_undraft_is_left_as_it_is(shop, record):
    put_draft_back(Publisher(snapshot(record=record), shop.policy, shop.merge_writer))

    assert shop.wrote == []


@pytest.mark.parametrize("later", [None, pipeline(updated_at=at(30))])
def test_only_the_head_pipelines_id_and_status_are_compared(shop, later):
    shop.change(head_pipeline=later and pipeline())
    shop.after_write["label"] = lambda: shop.change(head_pipeline=later)

    assert landed(shop) == Merged()


@pytest.mark.parametrize(("moved", "outcome"), [("other", Merged()), ("main", Changed())])
def test_the_default_branch_holds_the_policy_so_it_may_not_move_under_any_merge(shop, moved, outcome):
    shop.policy = policy(gates=NO_GATES, target_branches=["release"])
    shop.git.branches["release"] = TIP
    shop.change(target_branch="release")
    shop.after_write["label"] = lambda: shop.git.branches.update({moved: OLDER})

    assert landed(shop) == outcome
