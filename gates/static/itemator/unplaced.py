"""Changed files that nothing in the issue explains. This is a guess from shared words, so it never blocks."""

import posixpath
import re

from forge.diff import Diff, FileChange
from gates.static.itemator.brief import Brief
from gates.static.itemator.places import is_in
from gates.static.itemator.wording import stems

_IDENTIFIER = re.compile(r"[^\W\d]\w{2,}")
_MOST_BYTES_READ = 4000


def unplaced(diff: Diff, files: list[FileChange], brief: Brief) -> list[str]:
    words = stems(brief.text)
    placed = {file for file in files if _is_explained(diff, file, words)}
    # A test goes with its module, and a module with its test.
    subjects = {_subject(file.path) for file in placed}
    return [file.path for file in files if file not in placed and _subject(file.path) not in subjects]


def _subject(path: str) -> str:
    return re.sub(r"^test_?|_?(tests?|spec)$", "", posixpath.basename(path).partition(".")[0].lower())


def _is_explained(diff: Diff, file: FileChange, words: set[str]) -> bool:
    if is_in("follows_anything", file.path) or words & stems(
        " ".join(file.path.rsplit(".", 1)[0].split("/")[-2:])
    ):
        return True
    lines = diff.read(file.new or file.old).split(b"\n") if diff.size(file.new or file.old) < 1 << 20 else []
    spans = [hunk.added if file.new else hunk.removed for hunk in diff.hunks(file)[:20]] if lines else []
    # The lines just above an edit often hold the name of the function that it is in.
    nearby = b"\n".join(line for span in spans for line in lines[max(span.start - 6, 0) : span.stop][:60])
    identifiers = set(_IDENTIFIER.findall(nearby[:_MOST_BYTES_READ].decode(errors="replace")))
    return len(words & stems(" ".join(identifiers))) >= min(2, max(len(words) // 3, 1))
