"""Answers one request from mergeguard: runs AGENT_COMMAND in a clone, then pushes its work or gives up."""

import base64
import json
import os
import subprocess
import sys
import tempfile
import urllib.request
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import quote

INSTRUCTIONS = """\
Edit the files in the current folder. Do not push, and do not call GitLab: that is done for you.
Write a one-line title and a short description of your change to .agent/summary.md. End it with a
section "Beyond the issue" that lists all that you added without being asked, or says "Nothing".
To give up, write the reason to .agent/give-up.md instead.

"""


class NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_):
        """A redirect would carry the token somewhere else."""


def setting(name):
    return os.environ.get(name) or sys.exit(f"{name} is not set. Add it under Settings > CI/CD > Variables.")


def api(path, **fields):
    """A POST if there are fields."""
    call = urllib.request.Request(
        f"{setting('CI_SERVER_URL')}/api/v4/{path}",
        data=json.dumps(fields).encode() if fields else None,
        headers={"PRIVATE-TOKEN": setting("AGENT_TOKEN"), "Content-Type": "application/json"},
    )
    with urllib.request.build_opener(NoRedirects).open(call, timeout=60) as reply:
        return json.load(reply)


def git(clone, *arguments):
    """The token travels in the environment, so it is in no file of the clone."""
    login = base64.b64encode(f"oauth2:{setting('AGENT_TOKEN')}".encode()).decode()
    header = {"GIT_CONFIG_KEY_0": "http.extraHeader", "GIT_CONFIG_VALUE_0": f"Authorization: Basic {login}"}
    command = ["git", "-c", f"core.hooksPath={os.devnull}", "-c", "http.followRedirects=false", *arguments]
    environment = os.environ | header | {"GIT_CONFIG_COUNT": "1"}
    return subprocess.check_output(command, cwd=clone, env=environment, text=True).strip()


def written(clone, name):
    """What the command wrote, made unable to run a quick action or mention anyone."""
    file = clone / ".agent" / name
    text = file.read_text(encoding="utf-8", errors="replace")[:20_000] if file.is_file() else ""
    lines = text.replace("@", "\N{FULLWIDTH COMMERCIAL AT}").strip().splitlines()
    return "\n".join(f"\\{line.lstrip()}" if line.lstrip().startswith("/") else line for line in lines)


def run_command(clone, request):
    me = api("user")
    url = f"{setting('CI_SERVER_URL')}/{request['project']}.git"
    git(clone, "clone", "--quiet", f"--branch={request['branch']}", "--", url, ".")
    git(clone, "config", "user.name", me["username"])
    git(clone, "config", "user.email", me.get("commit_email") or me["email"])
    (clone / ".agent").mkdir(exist_ok=True)
    (clone / ".agent/.gitignore").write_text("*\n")
    hidden = ("AGENT_TOKEN", "CI_")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(hidden)}
    prompt = (INSTRUCTIONS + request["text"]).encode()
    subprocess.run(
        ["sh", "-ec", setting("AGENT_COMMAND")], input=prompt, cwd=clone, env=environment, check=True
    )


def answer(clone, request):
    project = f"projects/{quote(request['project'], safe='')}"
    issue, branch = request.get("issue"), request["branch"]
    title, _, description = (written(clone, "summary.md") or "Answer the request").partition("\n")
    title = title.lstrip("# ")[:200]
    git(clone, "add", "--all")
    if git(clone, "status", "--porcelain"):
        git(clone, "commit", "--quiet", "--message", f"{title}\n{description}")
    is_unchanged = git(clone, "rev-parse", "HEAD") == git(clone, "rev-parse", f"refs/remotes/origin/{branch}")
    if reason := written(clone, "give-up.md") or ("The agent changed nothing." if is_unchanged else ""):
        place = f"issues/{issue}" if issue else f"merge_requests/{request['merge_request']}"
        api(f"{project}/{place}/notes", body=f"mergeguard give up\n\n{reason}")
    elif request["new_branch"]:
        source = f"agent/issue-{issue}-{setting('CI_JOB_ID')}"
        git(clone, "push", "--quiet", "origin", f"HEAD:refs/heads/{source}")
        texts = {"title": title, "description": f"Closes #{issue}\n\n{description.strip()}"}
        api(f"{project}/merge_requests", source_branch=source, target_branch=branch, **texts)
    else:
        git(clone, "push", "--quiet", "origin", f"HEAD:refs/heads/{branch}")


def main():
    request = json.loads(base64.b64decode(setting("MERGEGUARD_REQUEST")))
    if not any(fnmatchcase(request["project"], pattern) for pattern in setting("AGENT_PROJECTS").split()):
        sys.exit(f"{request['project']!r} is not among AGENT_PROJECTS.")
    with tempfile.TemporaryDirectory() as folder:
        run_command(Path(folder), request)
        answer(Path(folder), request)


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        sys.exit(f"The request was not answered: {error}. Retry this job, or mergeguard will call a person.")
