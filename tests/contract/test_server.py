"""Accounts, files, pages and headers."""

import re
from datetime import datetime, timedelta
from email.utils import parsedate_to_datetime

import pytest


@pytest.mark.unconfirmed
def test_a_file_is_read_by_its_encoded_path_and_a_missing_one_is_a_404(api, scratch):
    """The policy cannot be read, or a project without one is an error."""
    branch, _ = scratch.branch({"ci/.a file.yml": "é: 1\n"})

    assert api.call("GET", "repository/files/ci%2F.a%20file.yml/raw", ref=branch).content == "é: 1\n".encode()
    assert api.send("GET", "repository/files/none.yml/raw", ref=branch).status_code == 404


@pytest.mark.unconfirmed
def test_a_member_has_a_role_and_anyone_else_is_a_404(api, scratch):
    """A stranger's answer counts as a person's, or one comment by a stranger stops the run."""
    me = api.get(f"members/all/{scratch.me['id']}")
    assert (me["access_level"] >= 40, me["state"]) == (True, "active")
    members = {member["id"] for member in api.every("members/all")}
    others = api.send("GET", "/users")
    strangers = [user["id"] for user in others.json() if user["id"] not in members] if others.ok else []
    if not strangers:
        pytest.skip("needs an account that is not a member, and this token sees none")

    assert api.send("GET", f"members/all/{strangers[0]}").status_code == 404


@pytest.mark.unconfirmed
def test_the_server_tells_its_version_and_the_token_its_scopes(api, scratch):
    """`init` sets up no ring, and `doctor` cannot warn of a token that is about to expire."""
    token = api.get("/personal_access_tokens/self")

    assert re.match(r"\d+\.\d+", api.get("/version")["version"])
    assert (token["active"], "api" in token["scopes"], "expires_at" in token) == (True, True, True)


@pytest.mark.unconfirmed
def test_a_protected_branch_shows_its_roles_as_numbers(api, scratch):
    """`doctor` misjudges who may push to the default branch."""
    name = scratch.name()
    api.post("protected_branches", name=name, push_access_level=0, merge_access_level=40)

    rule = next(each for each in api.every("protected_branches") if each["name"] == name)

    levels = [[each["access_level"] for each in rule[f"{kind}_access_levels"]] for kind in ("push", "merge")]
    assert (levels, rule["allow_force_push"]) == ([[0], [40]], False)


@pytest.mark.unconfirmed
def test_following_the_next_page_reaches_every_item(api, scratch):
    """A stop or a marker on a later page is overlooked."""
    issue = scratch.issue()
    posted = {api.post(f"{issue}/notes", body=f"Note {number}")["id"] for number in range(5)}

    assert len(api.get(f"{issue}/notes", per_page=2)) <= 2
    assert {note["id"] for note in api.every(f"{issue}/notes", per_page=2) if not note["system"]} == posted


@pytest.mark.unconfirmed
def test_a_rate_limit_tells_what_is_left_and_when_it_ends(api, scratch):
    """Under a tight limit, a sweep uses up the calls that a ring needs."""
    headers = api.call("GET", "").headers
    if "RateLimit-Limit" not in headers:
        pytest.skip("this server announces no rate limit")

    assert 0 <= int(headers["RateLimit-Remaining"]) < int(headers["RateLimit-Limit"])
    assert -2 <= int(headers["RateLimit-Reset"]) - parsedate_to_datetime(headers["Date"]).timestamp() <= 3600


def test_an_account_fetched_alone_says_whether_it_is_a_bot(api, scratch):
    """A bot's approval or answer counts as a person's."""
    assert api.get(f"/users/{scratch.me['id']}")["bot"] in (True, False)


def test_the_date_header_keeps_the_time_of_the_servers_records(api, scratch):
    """Quiet periods and deadlines end too early or too late."""
    reply = api.call("POST", f"{scratch.issue()}/notes", body="Now")

    gap = parsedate_to_datetime(reply.headers["Date"]) - datetime.fromisoformat(reply.json()["created_at"])

    assert abs(gap) < timedelta(seconds=30)
