"""A throwaway git repository, and `mergeguard check` on it."""

import subprocess
from dataclasses import dataclass

from rules.codes import catalogue
from tests.support.cli import mergeguard


@dataclass
class Link:
    target: str


@dataclass
class Checked:
    exit_code: int
    json: dict

    @property
    def outcome(self):
        return self.json["outcome"]

    @property
    def findings(self):
        return [finding for gate in self.json["gates"] for finding in gate["findings"]]

    @property
    def codes(self):
        return [finding["code"] for finding in self.findings]

    def gate(self, name):
        return next(gate for gate in self.json["gates"] if gate["gate"] == name)


class Repo:
    def __init__(self, path):
        self.path = path
        path.mkdir(parents=True)
        self.git("init", "--quiet", "--initial-branch=main", "--template=")

    def git(self, *arguments):
        identity = ["-c", "user.name=coding-agent", "-c", "user.email=agent@example.com"]
        done = subprocess.run(["git", *identity, *arguments], cwd=self.path, check=True, capture_output=True)
        return done.stdout.decode(errors="replace").strip()

    def write(self, files):
        """A value is text, bytes, a `Link`, or None to delete the file."""
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None or isinstance(content, Link) or path.is_symlink():
                path.unlink(missing_ok=True)
            if isinstance(content, Link):
                path.symlink_to(content.target)
            elif content is not None:
                path.write_bytes(content.encode() if isinstance(content, str) else content)

    def commit(self, files, message="Change"):
        self.write(files)
        self.git("add", "--all", "--force")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)

    def change(self, base, head, message="Change"):
        """`base` on main, and `head` as one commit on a branch."""
        self.commit(base, "Start")
        self.git("checkout", "--quiet", "-b", "change")
        self.commit(head, message)
        return self

    def check(self, *arguments, gate=None, issue=None, description=None, policy=None, env=None):
        """`issue`, `description` and `policy` are the files' texts."""
        options = ["--gate", gate] if gate else []
        for name, text in {"issue": issue, "description": description, "policy": policy}.items():
            if text is not None:
                file = self.path.parent / name
                file.write_text(text)
                options += [f"--{name}", file]
        ran = mergeguard("check", "--format", "json", *options, *arguments, cwd=self.path, env=env)
        checked = Checked(ran.exit_code, ran.json)
        if "gates" in checked.json:
            assert set(checked.codes) <= catalogue().keys(), "every code needs an entry in rules/codes"
        return checked
