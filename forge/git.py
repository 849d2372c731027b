"""Runs git. Everything here reads raw objects: nothing is checked out, and no hook or diff driver runs."""

import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from rules.errors import MergeguardError
from rules.text import quoted, shortened

MAX_BLOB_BYTES = 64 * 1024 * 1024
_CACHE_BYTES = 64 * 1024 * 1024
_TIMEOUT_SECONDS = 900
_QUIET_ENVIRONMENT = {
    "GIT_NO_REPLACE_OBJECTS": "1",  # A replace ref could show other content than what would merge.
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}


class GitError(MergeguardError):
    pass


class Commit(Struct, frozen=True):
    sha: str
    parents: tuple[str, ...]
    author_email: str
    message: str

    @property
    def title(self) -> str:
        return self.message.partition("\n")[0]


def environment_without_tokens() -> dict[str, str]:
    """For any child process."""
    return {key: value for key, value in os.environ.items() if not key.startswith("MERGEGUARD_")}


def path_text(raw: bytes) -> str:
    """Paths need not be UTF-8. Surrogates keep two such paths apart; `rules.text` makes them printable."""
    return raw.decode("utf-8", "surrogateescape")


class Repository:
    def __init__(self, directory: Path, environment: Mapping[str, str] | None = None) -> None:
        self.directory = directory
        inherited = environment_without_tokens() if environment is None else environment
        self.environment = {**inherited, **_QUIET_ENVIRONMENT}
        self._reader: subprocess.Popen[bytes] | None = None
        self._sizes: dict[str, int] = {}
        self._contents: dict[str, bytes] = {}
        self._cached_bytes = 0

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        done = self.attempt(*arguments, stdin=stdin)
        if done.returncode != 0:
            raise self.failure(arguments[0], done.stderr)
        return done.stdout

    def text(self, *arguments: str, stdin: bytes = b"") -> str:
        return path_text(self.run(*arguments, stdin=stdin)).strip()

    def attempt(self, *arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        """For commands whose exit code is an answer."""
        with self._start(*arguments) as process:
            try:
                stdout, stderr = process.communicate(stdin, timeout=_TIMEOUT_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
                raise self.failure(arguments[0], b"it timed out") from None
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    @contextmanager
    def lines(self, *arguments: str) -> Iterator[Iterable[bytes]]:
        """Output too large to hold at once. Read it to the end."""
        with self._start(*arguments) as process:
            assert process.stdout and process.stderr
            yield process.stdout
            complaint = process.stderr.read()
        if process.returncode != 0:
            raise self.failure(arguments[0], complaint)

    def failure(self, command: str, complaint: bytes) -> GitError:
        said = shortened(" ".join(complaint.decode(errors="replace").split()), 400)
        return GitError(f"git {command} failed: {said}", "Check that the repository is whole and readable.")

    def commit_id(self, ref: str) -> str | None:
        done = self.attempt("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        return done.stdout.decode().strip() if done.returncode == 0 else None

    def merge_base(self, first: str, second: str) -> str | None:
        done = self.attempt("merge-base", first, second)
        if done.returncode > 1:
            raise self.failure("merge-base", done.stderr)
        return done.stdout.decode().strip() or None

    def commits(self, *revisions: str) -> tuple[Commit, ...]:
        """Parents before children. Takes what `git rev-list` takes, such as `head` and `^base`."""
        layout = "--format=%x00%H%x00%P%x00%ae%x00%B"
        output = self.run("rev-list", "--topo-order", "--reverse", "--no-commit-header", layout, *revisions)
        fields = output.decode(errors="replace").split("\0")[1:]
        return tuple(
            Commit(fields[at], tuple(fields[at + 1].split()), fields[at + 2], fields[at + 3].strip())
            for at in range(0, len(fields), 4)
        )

    def prefetch_trees(self, *ids: str) -> None:
        """Call before reading the trees of many commits. A full clone has them already."""

    def prefetch(self, blob_ids: Iterable[str]) -> None:
        """Call before reading many blobs: it costs one round trip instead of one for each."""
        if wanted := sorted({blob_id for blob_id in blob_ids if blob_id not in self._sizes}):
            self._download(wanted)
            for line in self.text("cat-file", "--batch-check", stdin="\n".join(wanted).encode()).splitlines():
                blob_id, kind, *size = line.split()
                if kind != "blob":
                    raise GitError(f"The object {blob_id} is missing.", "Fetch the repository again.")
                self._sizes[blob_id] = int(size[0])

    def size(self, blob_id: str) -> int:
        self.prefetch([blob_id])
        return self._sizes[blob_id]

    def blob(self, blob_id: str, name: str) -> bytes:
        """Each gate reads the same files, several times over, so contents are kept up to a bound."""
        if (content := self._contents.get(blob_id)) is None:
            content = self._read_blob(blob_id, name)
            if self._cached_bytes + len(content) > _CACHE_BYTES:
                self._contents, self._cached_bytes = {}, 0
            self._contents[blob_id] = content
            self._cached_bytes += len(content)
        return content

    def close(self) -> None:
        if self._reader:
            self._reader.communicate()
            self._reader = None

    def _read_blob(self, blob_id: str, name: str) -> bytes:
        if self.size(blob_id) > MAX_BLOB_BYTES:
            cause = f"{quoted(name)} is larger than {MAX_BLOB_BYTES >> 20} MiB and cannot be read."
            raise GitError(cause, "Keep files of that size out of the repository, in Git LFS for example.")
        self._reader = self._reader or self._start("cat-file", "--batch")
        assert self._reader.stdin and self._reader.stdout
        self._reader.stdin.write(f"{blob_id}\n".encode())
        self._reader.stdin.flush()
        header = self._reader.stdout.readline().split()
        if header[1:2] != [b"blob"]:
            raise GitError(f"The content of {quoted(name)} is missing.", "Fetch the repository again.")
        return self._reader.stdout.read(int(header[2]) + 1)[:-1]

    def _download(self, blob_ids: list[str]) -> None:
        """A full clone has every blob already."""

    def _start(self, *arguments: str) -> subprocess.Popen[bytes]:
        command = ["git", "-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}", *arguments]
        pipe = subprocess.PIPE
        try:
            return subprocess.Popen(
                command, cwd=self.directory, env=self.environment, stdin=pipe, stdout=pipe, stderr=pipe
            )
        except FileNotFoundError:
            raise GitError("git is not installed.", "Install git 2.38 or later.") from None
