import os
import subprocess

import pytest
import requests

from sandbox import GitLab
from sandbox.starter import start


class Api:
    """One user's REST calls. A path that does not start with a slash is below the project."""

    def __init__(self, project, user):
        self.root = f"{project.gitlab.url}/api/v4"
        self.project = project
        self.session = requests.Session()
        self.session.headers["PRIVATE-TOKEN"] = user.token

    def send(self, method, path, timeout=10, **options):
        path = path if path.startswith("/") else f"/projects/{self.project.id}/{path}".rstrip("/")
        return self.session.request(method, self.root + path, timeout=timeout, **options)

    def get(self, path, **params):
        reply = self.send("GET", path, params=params)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def put(self, path, **body):
        return self.send("PUT", path, json=body)

    def post(self, path, **body):
        return self.send("POST", path, json=body)

    def settled(self, mr):
        self.get(f"merge_requests/{mr.iid}")
        return self.get(f"merge_requests/{mr.iid}")


@pytest.fixture
def gitlab():
    with GitLab() as gitlab:
        yield gitlab


@pytest.fixture
def starter(gitlab):
    return start(gitlab)


@pytest.fixture
def project(starter):
    return starter.project


@pytest.fixture
def agent(starter):
    return starter.project.as_user(starter.agent)


@pytest.fixture
def person(starter):
    return starter.project.as_user(starter.person)


@pytest.fixture
def mr(agent):
    """!3, green and ready."""
    agent.push("feature", {"a.py": "a = 1\n"})
    return agent.open_merge_request("feature", "Add a")


@pytest.fixture
def api_as(project):
    clients = []

    def connect(user):
        clients.append(Api(project, user))
        return clients[-1]

    yield connect
    for client in clients:
        client.session.close()


@pytest.fixture
def api(api_as, starter):
    return api_as(starter.merge_bot)


@pytest.fixture
def git(tmp_path):
    def run(*arguments, check=True):
        identity = ["-c", "user.name=developer", "-c", "user.email=developer@example.invalid"]
        env = os.environ | {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
        command = ["git", *identity, *arguments]
        result = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert (result.returncode == 0) == check, result.stderr
        return (result.stdout if check else result.stderr).strip()

    return run
