"""A scratch project: the check that it is one, what the tests make in it, and the removal of all that."""

import base64
import json
import os
import secrets
import subprocess
import time
from dataclasses import dataclass
from itertools import count
from urllib.parse import quote

MARK = "mergeguard-contract"
"""Starts the name of everything that the suite makes, so that a killed run's leavings are found too."""
MOST_COMMITS = 10
TRANSIENT = ("preparing", "unchecked", "checking", "approvals_syncing")
UNFINISHED = ("created", "pending", "running", "waiting_for_resource")
PLAIN_SETTINGS = {
    "merge_method": "merge",
    "squash_option": "default_off",
    "only_allow_merge_if_pipeline_succeeds": False,
    "merge_pipelines_enabled": False,
    "ci_config_path": None,
    "archived": False,
}
WAITING_JOB = {"script": ["true"], "tags": [f"{MARK}-no-runner"]}
LINES = "".join(f"line {number}\n" for number in range(40))


def ci_file(source="merge_request_event", **jobs):
    """JSON is YAML. No runner has the jobs' tag, so they wait and cost nothing."""
    rules = [{"if": f'$CI_PIPELINE_SOURCE == "{source}"'}]
    return {".gitlab-ci.yml": json.dumps({"workflow": {"rules": rules}, "test": WAITING_JOB, **jobs})}


class NotScratch(Exception):
    pass


@dataclass
class Change:
    path: str
    iid: int
    source: str
    target: str
    sha: str


class Scratch:
    def __init__(self, maintainer, folder, patience):
        """It only reads. `patience` is how many seconds the server's background work may take."""
        self.api, self._folder, self._patience = maintainer, folder, patience
        reply = maintainer.send("GET", "")
        if reply.status_code != 200 or "json" not in reply.headers.get("Content-Type", ""):
            raise NotScratch(
                f"it cannot be read ({reply.status_code}); check the URL, the path and the token"
            )
        self.project, self.me = reply.json(), maintainer.get("/user")
        self.main = self.project["default_branch"]
        self._names = (f"{MARK}-{run}-{number}" for run in [secrets.token_hex(3)] for number in count(1))
        self._settings_before = {}
        if doubt := next(self._doubts(), None):
            raise NotScratch(doubt)
        self.base = self.commit(
            self.git("rev-parse", "FETCH_HEAD"), ci_file() | {"lines.txt": LINES, "old.txt": LINES.upper()}
        )

    def _doubts(self):
        project, api = self.project, self.api
        if "scratch" not in project["path"].lower():
            yield "its path does not contain the word `scratch`"
        if project["empty_repo"]:
            yield "it has no commit; create it with a README"
        if self.role_of(self.me) < 40:
            yield "the token's account is not a Maintainer of it"
        for name, plain in PLAIN_SETTINGS.items():
            if (project.get(name) or None) != (plain or None):
                yield f"its setting `{name}` is not the default, {json.dumps(plain)}"
        for kind, key in (
            ("repository/branches", "name"),
            ("merge_requests", "source_branch"),
            ("issues", "title"),
        ):
            # A page of a hundred is enough to tell, and a real project is not read to its end.
            listed = api.get(kind, per_page=100)
            if any(not (each[key].startswith(MARK) or each.get("default")) for each in listed):
                yield f"it has {kind.rpartition('/')[2].replace('_', ' ')} that this suite did not make"
        for kind in ("variables", "hooks", "pipeline_schedules"):
            if api.get(kind):
                yield f"it has {kind.replace('_', ' ')}"
        self.git("init", "--quiet", "--bare")
        self.git("fetch", "--quiet", f"--depth={MOST_COMMITS + 1}", "origin", f"refs/heads/{self.main}")
        if int(self.git("rev-list", "--count", "FETCH_HEAD")) > MOST_COMMITS:
            yield f"it has more than {MOST_COMMITS} commits"

    def role_of(self, user):
        reply = self.api.send("GET", f"members/all/{user['id']}")
        return reply.json()["access_level"] if reply.status_code == 200 else 0

    def name(self):
        return next(self._names)

    def eventually(self, what, read):
        """The first true value that `read` gives."""
        deadline, pause = time.monotonic() + self._patience, 0.05
        while not (value := read()):
            assert time.monotonic() < deadline, f"waited {self._patience} s in vain for {what}"
            time.sleep(pause := min(pause * 2, 3))
        return value

    def git(self, *arguments, by=None, folder=None, stdin="", check=True):
        """The token travels in the environment, so no failure shows it."""
        secret = base64.b64encode(f"oauth2:{(by or self.api).token}".encode()).decode()
        settings = {
            "remote.origin.url": f"{self.api.url}/{self.project['path_with_namespace']}.git",
            "http.extraHeader": f"Authorization: Basic {secret}",
            "http.followRedirects": "false",
        }
        environment = os.environ | {"GIT_CONFIG_COUNT": str(len(settings)), "GIT_TERMINAL_PROMPT": "0"}
        for index, (key, value) in enumerate(settings.items()):
            environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        command, folder = ["git", *arguments], folder or self._folder
        done = subprocess.run(
            command, cwd=folder, env=environment, input=stdin, capture_output=True, text=True
        )
        assert not (check and done.returncode), f"git {arguments[0]}: {done.stderr}"
        return done.stdout.strip()

    def commit(self, parent, files, message="Change"):
        """By somebody who has no account. A file that is None is deleted."""

        def data(text):
            return f"data {len(text.encode())}\n{text}\n"

        script = f"commit refs/scratch\nmark :1\ncommitter nobody <nobody@example.invalid> {int(time.time())} +0000\n"
        script += f"{data(f'{message} {self.name()}')}from {parent}\n"
        for path, text in files.items():
            script += f"D {path}\n" if text is None else f"M 100644 inline {path}\n{data(text)}"
        return self.git("fast-import", "--quiet", "--force", stdin=f"{script}\nget-mark :1\n")

    def push(self, branches, by=None):
        self.git(
            "push",
            "--quiet",
            "--force",
            "origin",
            *(f"{sha}:refs/heads/{b}" for b, sha in branches.items()),
            by=by,
        )

    def branch(self, files=None):
        name, sha = self.name(), self.commit(self.base, files or {"new.txt": "new\n"})
        self.push({name: sha})
        return name, sha

    def fetch(self, branch):
        self.git("fetch", "--quiet", "origin", f"refs/heads/{branch}")
        return self.git("rev-parse", "FETCH_HEAD")

    def change(self, files=None, by=None, title="A change", target=None, **fields):
        """A merge request into a branch of its own, once GitLab has prepared it."""
        source, sha = self.name(), self.commit(self.base, files or {"new.txt": "new\n"})
        own_target = target or self.name()
        self.push({source: sha} | ({} if target else {own_target: self.base}), by)
        fields |= {"source_branch": source, "target_branch": own_target, "title": title}
        iid = (by or self.api).post("merge_requests", **fields)["iid"]
        change = Change(f"merge_requests/{iid}", iid, source, own_target, sha)
        self.settled(change)
        return change

    def advance(self, change, by=None):
        change.sha = self.commit(change.sha, {"more.txt": self.name()})
        self.push({change.source: change.sha}, by)
        self.settled(change)

    def settled(self, change):
        def read():
            mr = self.api.get(change.path)
            return mr["sha"] == change.sha and mr["detailed_merge_status"] not in TRANSIENT and mr

        return self.eventually("the merge request to show its head and its mergeability", read)

    def pipeline(self, change):
        """The head's pipeline, once its jobs are queued."""

        def read():
            listed = self.api.get(f"{change.path}/pipelines")
            return next((p for p in listed if p["sha"] == change.sha and p["status"] != "created"), None)

        return self.eventually("a pipeline on the head", read)

    def issue(self, by=None, **fields):
        return f"issues/{(by or self.api).post('issues', title=self.name(), **fields)['iid']}"

    def system_note(self, path, wording):
        """As the product reads it: among the discussions of a merge request, and the notes of an issue."""

        def read():
            if path.startswith("issues"):
                notes = self.api.every(f"{path}/notes")
            else:
                notes = [note for thread in self.api.every(f"{path}/discussions") for note in thread["notes"]]
            return next((note for note in notes if note["system"] and wording(note["body"])), None)

        return self.eventually("a system note with that wording", read)

    def pushes(self, branch, number):
        """Oldest first, once there are that many."""

        def read():
            events = sorted(
                self.api.get("events", action="pushed", per_page=100), key=lambda event: event["id"]
            )
            own = [event for event in events if event["push_data"]["ref"] == branch]
            return len(own) >= number and own

        return self.eventually(f"{number} push events", read)

    def set(self, **settings):
        """Until the test ends. False if the tier or the role does not allow it."""
        self._settings_before |= {name: self.project[name] for name in settings if name in self.project}
        reply = self.api.send("PUT", "", **settings)
        return reply.status_code == 200 and settings.items() <= reply.json().items()

    def restore_settings(self):
        if self._settings_before:
            self.api.put("", **self._settings_before)
            self._settings_before = {}

    def clean_up(self):
        """Closed merge requests and issues, and finished pipelines, stay: only an Owner could delete them."""
        api = self.api
        self.restore_settings()
        for kind, key in (("merge_requests", "source_branch"), ("issues", "title")):
            for each in _marked(api.every(kind, state="opened"), key):
                api.put(f"{kind}/{each['iid']}", state_event="close")
        for pipeline in [*api.every("pipelines"), *api.every("pipelines", source="parent_pipeline")]:
            if pipeline["status"] in UNFINISHED and pipeline["ref"].startswith(
                (MARK, "refs/merge-requests/")
            ):
                api.post(f"pipelines/{pipeline['id']}/cancel")
        for trigger in _marked(api.every("triggers"), "description"):
            api.call("DELETE", f"triggers/{trigger['id']}")
        for kind in ("labels", "protected_branches", "repository/branches"):
            for each in _marked(api.every(kind), "name"):
                api.call("DELETE", f"{kind}/{quote(each['name'], safe='')}")


def _marked(items, key):
    return [each for each in items if (each[key] or "").startswith(MARK)]
