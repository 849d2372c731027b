"""The guard's merges between two refs, as Markdown in which others' text is inert."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from msgspec import Struct

from forge import markdown as md
from forge.facts import MergeRequest
from forge.reader import ProjectReader
from ledger.read.project import ProjectState
from mergeguard.evidence.history.in_parallel import read_each
from mergeguard.evidence.history.progress import progress
from mergeguard.evidence.history.read import History
from rules.errors import MergeguardError
from rules.text import counted, quoted

_CLOCK_SKEW = timedelta(days=1)


class Entry(Struct, frozen=True, kw_only=True):
    iid: int
    title: str
    url: str
    agent: str
    closes: list[int]
    repairs: tuple[int, ...]
    kept: dict[str, str]


class ReleaseNotes(Struct, frozen=True, kw_only=True):
    start: str
    end: str
    merges: list[Entry]
    merged_by_others: int

    def markdown(self) -> md.Markdown:
        repairs = [each for each in self.merges if each.repairs]
        changes = [each for each in self.merges if not each.repairs]
        others = f"Not listed: {counted(self.merged_by_others, 'merge request')} that others merged."
        return md.paragraphs(
            md.own("## Merged by the guard from {} to {}", md.code(self.start), md.code(self.end)),
            md.Markdown() if self.merges else md.own("Nothing."),
            *(
                md.paragraphs(heading, md.bullets(map(_line, entries)))
                for heading, entries in ((md.own("### Changes"), changes), (md.own("### Repairs"), repairs))
                if entries
            ),
            md.text(others if self.merged_by_others else ""),
        )


def release_notes(state: ProjectState, start: str, end: str) -> ReleaseNotes:
    old, new = _commit(state, start), _commit(state, end)
    if old != new and state.mirror.contains(old, new):
        raise MergeguardError(f"{quoted(end)} is older than {quoted(start)}.", "Name the older ref first.")
    commits = state.mirror.graph([new], old)
    oldest = state.mirror.oldest_commit_time(new, f"^{old}")
    merged = [] if oldest is None else state.merged_since(_long_before(oldest, state.now()))
    landed = sorted(
        (mr for mr in merged if mr.landed_sha in commits), key=lambda mr: mr.merged_at or mr.updated_at
    )
    entries = list(_entries(state, [mr for mr in landed if mr.merger_id in state.mergers]))
    return ReleaseNotes(start=start, end=end, merges=entries, merged_by_others=len(landed) - len(entries))


def _long_before(timestamp: int, now: datetime) -> datetime:
    """A commit's date is free text, and may lie in the future."""
    return datetime.fromtimestamp(min(timestamp, now.timestamp()), UTC) - _CLOCK_SKEW


def _commit(state: ProjectState, ref: str) -> str:
    sha = state.reader.commit_id(ref) if ref.strip(". ") else None
    if sha is None or not state.mirror.obtain(sha):
        raise MergeguardError(f"The project has no ref {quoted(ref)}.", "Name a tag, a branch or a commit.")
    return sha


def _entries(state: ProjectState, mrs: list[MergeRequest]) -> Iterator[Entry]:
    def closed_by(reader: ProjectReader, mr: MergeRequest) -> list[int]:
        return [issue.iid for issue in reader.closes_issues(mr.iid) if issue.project_id == mr.project_id]

    history = History(state)
    read = read_each(
        state, mrs, lambda reader, mr: (reader.merge_request_notes(mr.iid), closed_by(reader, mr))
    )
    for mr, (notes, closes) in progress(zip(mrs, read, strict=True), "Merges", len(mrs)):
        story = history.story_from(mr, history.work(mr), notes)
        if story.merged_by_guard and (record := story.record):
            yield Entry(
                iid=mr.iid,
                title=mr.title,
                url=mr.web_url,
                agent=story.agent or mr.author.username,
                closes=[iid for iid in closes if iid not in record.repairs],
                repairs=record.repairs,
                kept=record.kept,
            )


def _line(entry: Entry) -> md.Markdown:
    return md.line(
        md.link(md.own("!{}", entry.iid), entry.url),
        md.text(entry.title),
        md.own("· by {}", md.code(entry.agent)),
        *(md.own("· for #{}", iid) for iid in entry.closes),
        *(md.own("· repairs #{}", iid) for iid in entry.repairs),
        *(md.own("· with {}, kept by {}", md.code(name), md.code(by)) for name, by in entry.kept.items()),
    )
