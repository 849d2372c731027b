import pytest
from msgspec import structs

from ledger.attempts import attempts_in
from ledger.incidents import LABEL, branch_names, incident_from, names_issue, repaired_by
from ledger.markers import Requested, Resolved, Tied
from tests.support.facts import (
    ACCOUNTS,
    AGENT,
    HEAD,
    HEALER,
    MAINTAINER,
    MERGER,
    SECOND_AGENT,
    URL,
    incident,
    issue,
    marker_note,
    merge_request,
    opened,
    push,
    with_marker,
)
from tests.support.snapshots import work


def filed(**fields):
    return issue(**{"author": HEALER, "description": with_marker(opened())} | fields)


def test_incidents_already_filed_are_found_by_this_label():
    assert LABEL == "mergeguard-autoheal"


def test_until_its_record_is_in_a_note_an_incident_is_unconfirmed():
    found = incident_from(filed(), [], ACCOUNTS)

    assert found == structs.replace(incident(confirmed=False), issue=filed())
    assert found.is_live


def test_the_first_note_outweighs_the_description_and_the_others_tell_the_rest():
    markers = [
        opened(branch="first"),
        opened(branch="second"),
        Requested(commit=HEAD, agent=AGENT.id),
        *(Tied(merge_request=iid) for iid in (8, 7, 8)),
    ]
    notes = tuple(marker_note(marker, HEALER, minute) for minute, marker in enumerate(markers))

    found = incident_from(filed(), iter(notes), ACCOUNTS)

    assert (found.opened.branch, found.confirmed, found.repairs, found.notes) == (
        "first",
        True,
        (8, 7),
        notes,
    )
    assert found.attempts == attempts_in(notes, ACCOUNTS)


@pytest.mark.parametrize("other", [filed(author=AGENT), filed(description=None)])
def test_an_issue_is_no_incident_unless_the_guard_filed_it_as_one(other):
    assert incident_from(other, [], ACCOUNTS) is None


@pytest.mark.parametrize(("by", "is_live"), [(HEALER, False), (AGENT, True)])
def test_only_the_guards_note_resolves_it(by, is_live):
    assert incident_from(filed(), [marker_note(Resolved(), by)], ACCOUNTS).is_live is is_live


@pytest.mark.parametrize(
    ("state", "closer", "is_live"),
    [
        ("closed", MAINTAINER, False),
        ("closed", HEALER, False),
        ("closed", AGENT, True),
        ("closed", MERGER, True),
        ("closed", None, True),
        ("opened", MAINTAINER, True),
    ],
)
def test_closing_ends_it_only_if_a_person_or_its_author_did_it(state, closer, is_live):
    assert incident_from(filed(state=state, closed_by=closer), [], ACCOUNTS).is_live is is_live


def test_a_repair_names_the_issue_and_is_begun_by_the_asked_agent_after_the_request():
    pushes = (push(by=MAINTAINER, minute=-20, harmless=True), push(minute=-9), push(by=SECOND_AGENT))

    found = repaired_by(
        merge_request(description="Closes #12"), work(pushes=pushes), [incident(), incident(13)]
    )

    assert found == [incident()]


@pytest.mark.parametrize(
    ("failure", "pushes"),
    [
        (incident(confirmed=False), [push()]),
        (incident(resolved=True), [push()]),
        (incident(opened=opened(branch="release")), [push()]),
        (incident(), [push(harmless=True)]),
        (incident(), [push(minute=-10), push(minute=1)]),
        (incident(), [push(by=SECOND_AGENT), push(minute=1)]),
    ],
)
def test_naming_the_issue_alone_makes_no_repair(failure, pushes):
    assert repaired_by(merge_request(description="Closes #12"), work(pushes=pushes), [failure]) == []


def test_what_the_guard_has_tied_to_an_incident_stays_its_repair():
    tied = incident(repairs=(7,), resolved=True)

    assert repaired_by(merge_request(7), work(), [tied]) == [tied]


@pytest.mark.parametrize(
    ("fields", "names_it"),
    [
        ({"title": "Fix #12"}, True),
        ({"description": f"See {URL}/issues/12."}, True),
        ({"source_branch": "12-fix"}, True),
        ({"description": "Closes #123, other/project#12 and &#12;"}, False),
        ({"description": "https://gitlab.example.com/acme/other/-/issues/12"}, False),
    ],
)
def test_an_issue_is_named_by_number_address_or_branch(fields, names_it):
    assert names_issue(merge_request(**fields), issue(12)) is names_it


def test_an_issue_without_an_address_is_not_named_by_a_bare_number():
    bare = structs.replace(issue(12), web_url="")

    assert not names_issue(merge_request(title="12 fixes"), bare)
    assert names_issue(merge_request(title="Fix #12"), bare)


def test_a_branch_names_an_issue_only_by_its_whole_number():
    branches = ["12", "duo/12-fix", "repair-12", "fix-issue-12-now", "123-fix", "112", "python-3-12"]

    assert [name for name in branches if branch_names(name, issue(12))] == branches[:4]


def test_an_issue_without_an_address_is_not_named_by_another_projects_number():
    assert not names_issue(
        merge_request(title="Fix other/project#12"), structs.replace(issue(12), web_url="")
    )
