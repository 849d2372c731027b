from datetime import timedelta
from email.utils import parsedate_to_datetime

import pytest


def test_a_token_must_be_known_and_unexpired(api, starter):
    assert api.send("GET", "/user", headers={"PRIVATE-TOKEN": "wrong"}).json() == {
        "message": "401 Unauthorized"
    }
    bearer = {"PRIVATE-TOKEN": None, "Authorization": f"Bearer {starter.agent.token}"}
    assert api.send("GET", "/user", headers=bearer).json()["id"] == starter.agent.id
    starter.merge_bot.token_expired = True
    assert api.send("GET", "/user").json()["error"] == "invalid_token"


def test_a_stranger_sees_no_project_and_a_reporter_cannot_edit(gitlab, api_as, project):
    user = gitlab.add_user("reader")
    reader = api_as(user)
    assert reader.send("GET", "").json() == {"message": "404 Project Not Found"}

    project.add_member(user, 20)

    assert reader.put("merge_requests/1", title="x").status_code == 403
    assert reader.settled(project.merge_requests[1])["detailed_merge_status"] == "unchecked"


def test_only_its_author_or_a_maintainer_edits_a_note(api, api_as, starter, project, mr):
    note = project.as_user(starter.heal_bot).comment(mr, "one")
    path = f"merge_requests/3/notes/{note.id}"

    assert api_as(starter.agent).put(path, body="two").status_code == 403
    assert api.put(path, body="three").json()["author"]["id"] == starter.heal_bot.id
    assert note.body == "three"


def test_an_archived_project_is_read_only_and_can_be_left_out_of_its_group(gitlab, api, starter, project):
    gitlab.add_project("acme/tools/lint").add_member(starter.merge_bot, 30)
    project.archived = True

    assert api.post("issues", title="x").status_code == 403
    assert [p["path"] for p in api.get("/groups/acme/projects")] == ["shop"]
    assert [p["path"] for p in api.get("/groups/acme/projects", include_subgroups=True, archived=False)] == [
        "lint"
    ]


def test_issue_filters(gitlab, api, agent, person):
    person.open_issue("One", labels=["a", "b"])
    between = gitlab.clock.now().isoformat()
    person.close(agent.open_issue("Two", labels=["a"]))

    def iids(**filters):
        return [issue["iid"] for issue in api.get("issues", **filters)]

    assert iids() == iids(labels="a") == [2, 1]
    assert iids(labels="a,b") == iids(state="opened") == iids(**{"iids[]": [1, 9]}) == [1]
    assert iids(author_id=agent.user.id) == iids(created_after=between) == iids(updated_after=between) == [2]


def test_label_and_state_events_name_who_did_it(api, agent, person):
    issue = person.open_issue("Freeze", labels=["freeze"])
    agent.unlabel(issue, "freeze")
    agent.close(issue)

    labels = [(e["user"]["username"], e["action"]) for e in api.get("issues/1/resource_label_events")]
    states = [(e["user"]["username"], e["state"]) for e in api.get("issues/1/resource_state_events")]

    assert labels == [("maintainer", "add"), ("coding-agent", "remove")]
    assert states == [("coding-agent", "closed")]


def test_delayed_events_appear_when_delivered(gitlab, api, agent):
    with gitlab.delayed_events():
        agent.push("late", {"a": ""})
    assert api.get("events", action="pushed")[0]["push_data"]["ref"] != "late"

    gitlab.deliver_events()

    assert api.get("events", action="pushed")[0]["push_data"]["ref"] == "late"


def test_the_date_header_is_the_sandbox_clock(gitlab, api):
    before = gitlab.clock.now()
    gitlab.clock.advance(days=2)

    assert parsedate_to_datetime(api.send("GET", "/nothing").headers["Date"]) - before > timedelta(hours=47)


@pytest.mark.parametrize(
    ("method", "path", "options", "status"),
    [
        ("POST", "issues", {}, 400),
        ("POST", "issues", {"json": {"title": "x" * 256}}, 400),
        ("POST", "issues", {"json": {"title": ["x"]}}, 400),
        ("POST", "issues", {"data": "{", "headers": {"Content-Type": "application/json"}}, 400),
        ("POST", "merge_requests/1/notes", {"json": {"body": " "}}, 400),
        ("POST", "pipeline", {"json": {"ref": "main", "variables": 1}}, 400),
        ("PUT", "merge_requests/1", {}, 400),
        ("GET", "issues?page=x", {}, 400),
        ("GET", "issues?updated_after=yesterday", {}, 400),
        ("GET", "merge_requests/x", {}, 404),
        ("GET", "repository/files/shop/cart.py/raw", {}, 404),
        ("GET", "repository/files/shop/raw", {}, 404),
        ("GET", f"repository/commits/{'0' * 40}", {}, 404),
    ],
)
def test_bad_input_is_refused(api, method, path, options, status):
    assert api.send(method, path, **options).status_code == status


def test_control_routes_drive_the_sandbox_over_http(gitlab, api, mr):
    control, before = f"{gitlab.url}/-/sandbox", gitlab.clock.now()
    pipelines = f"{control}/projects/acme%2Fshop/merge_requests/3/pipelines"
    api.get("/version")

    api.session.post(f"{control}/clock", data={"seconds": 600})
    api.session.post(pipelines, json={"jobs": [{"name": "test", "status": "failed"}]})

    assert gitlab.clock.now() - before >= timedelta(minutes=10)
    assert mr.head_pipeline.status == "failed"
    assert api.session.post(pipelines, json={"jobs": [{"name": "test", "status": "red"}]}).status_code == 400
    assert [entry["path"] for entry in api.session.get(f"{control}/requests").json()] == ["/version"]
