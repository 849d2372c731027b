"""The change in a repository on this machine. The repository itself is never written to."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from forge.diff import Diff, Tree
from forge.git import GitError, Repository
from rules.text import quoted

_USUAL_BASES = ("origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk", "develop")
_FETCH_MORE = "Run `git fetch --unshallow` and fetch the base branch; in GitLab CI, set `GIT_DEPTH: 0`."


class LocalRepository(Repository):
    def usual_base(self, preferred: Iterable[str] = ()) -> str:
        for ref in (*preferred, *_USUAL_BASES):
            if self.commit_id(ref):
                return ref
        raise self._missing("No default branch was found to compare with.", "Name one with `--base`.")

    def tree_at(self, ref: str) -> Tree:
        return Tree(self, self._commit(ref))

    def diff(self, base: str, head: str | None, leave_out: Iterable[Path] = ()) -> Diff:
        """From the merge base to `head`, or to the working tree without the untracked `leave_out`."""
        base_id, head_id = self._commit(base), self._commit(head or "HEAD")
        fork_point = self.merge_base(base_id, head_id)
        if fork_point is None:
            cause = f"{quoted(base)} and {quoted(head or 'HEAD')} have no commit in common."
            raise self._missing(cause, "Name the branch that this change is meant for with `--base`.")
        content = head_id if head or self._says("--is-bare-repository") else self._working_tree(leave_out)
        return Diff(self, fork_point, content, (head_id, f"^{base_id}"))

    def inner_path(self, file: Path) -> str | None:
        resolved, top = file.resolve(), self.directory.resolve()
        return resolved.relative_to(top).as_posix() if resolved.is_relative_to(top) else None

    def _working_tree(self, leave_out: Iterable[Path]) -> str:
        inner = [path for path in map(self.inner_path, leave_out) if path]
        self.run("add", "--update")
        exclusions = [f":(literal,exclude){path}" for path in inner]
        untracked = self.run("ls-files", "-z", "--others", "--exclude-standard", "--", ".", *exclusions)
        # A name that ends in a slash is another repository lying in this one.
        files = [name for name in untracked.split(b"\0") if name and not name.endswith(b"/")]
        self.run("update-index", "--add", "-z", "--stdin", stdin=b"".join(name + b"\0" for name in files))
        return self.text("write-tree")

    def _commit(self, ref: str) -> str:
        if found := self.commit_id(ref):
            return found
        raise self._missing(
            f"{quoted(ref)} is not a commit in this repository.", "Check the name, or fetch it."
        )

    def _missing(self, cause: str, remedy: str) -> GitError:
        if self._says("--is-shallow-repository"):
            return GitError(f"{cause} The clone is shallow.", _FETCH_MORE)
        return GitError(cause, remedy)

    def _says(self, question: str) -> bool:
        return self.text("rev-parse", question) == "true"


@contextmanager
def open_repository(directory: Path) -> Iterator[LocalRepository]:
    """New objects and the index go to a scratch folder, so a killed run leaves no trace in `.git`."""
    probe = Repository(directory)
    found = probe.attempt(
        "rev-parse", "--path-format=absolute", "--git-path", "objects", "--git-path", "index", "--show-cdup"
    )
    if found.returncode != 0:
        said = found.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise GitError(f"git cannot read a repository here: {said}", "Run this inside a git repository.")
    objects, index, up, *_ = [*os.fsdecode(found.stdout).split("\n"), ""]
    with tempfile.TemporaryDirectory(prefix="mergeguard-") as name:
        scratch = Path(name)
        (scratch / "objects/info").mkdir(parents=True)
        (scratch / "objects/info/alternates").write_bytes(os.fsencode(objects) + b"\n")
        if Path(index).exists():
            shutil.copy2(index, scratch / "index")
        redirected = {
            "GIT_OBJECT_DIRECTORY": str(scratch / "objects"),
            "GIT_INDEX_FILE": str(scratch / "index"),
        }
        with closing(
            LocalRepository((directory / up).resolve(), probe.environment | redirected)
        ) as repository:
            yield repository
