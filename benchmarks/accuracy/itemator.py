"""Scores the itemator gate on real commits, each commit's message standing for the issue.

    python -m benchmarks.accuracy.itemator CLONES

CLONES holds one clone, bare or not, for each repository in the labels, in a folder named `owner+name`.
The method is in docs/gates/itemator.md. It exits 1 if a target is missed under the primary reading.
"""

import argparse
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from datetime import date
from pathlib import Path

import msgspec
import yaml

from benchmarks.accuracy.wilson import interval
from forge.diff import Diff
from forge.git import Repository
from gates.change import Change, Request
from gates.static.itemator import check
from rules.policy import Policy
from rules.words import Finding

LABELS = Path(__file__).with_name("itemator_labels.yml")
# The marks that make a labelled item a real extra.
READINGS = {"Primary": {"implied", "unrelated"}, "Literal": {"implied", "unrelated", "described"}}
# Each share's heading, and its target.
SHARES = {
    "listed": ("Listed extras that are real", 0.8),
    "real": ("Real extras that are listed", 0.8),
    "clean": ("Clean commits that pass in silence", 0.9),
    "held": ("Held commits that have a real extra listed", 0.0),
}
# The gate lists the supported version of a language as a dependency, and the labels as configuration.
LANGUAGES = {"python", "node", "ruby", "rust", "go"}


class Label(msgspec.Struct, frozen=True):
    kind: str
    paths: tuple[str, ...]
    mark: str
    names: tuple[str, ...] = ()


def findings_for(repository: Repository, commit: str) -> tuple[Finding, ...]:
    title, _, body = repository.text("log", "-1", "--format=%B", commit).partition("\n")
    diff = Diff(repository, f"{commit}^", commit)
    return check(Change(diff=diff, today=date.today(), issue=Request(title, body)), Policy()).findings


def labels_of(finding: Finding, labels: list[Label]) -> list[Label]:
    """Those of its kind and file. Where a file has several, the names decide."""
    kind, paths = finding.code.removeprefix("extra."), {finding.path, *finding.paths}
    kinds = {kind, "config"} if finding.name in LANGUAGES else {kind}
    alike = [label for label in labels if label.kind in kinds and not paths.isdisjoint(label.paths)]
    told = {_last_part(name) for name in re.findall("`([^`]+)`", finding.message)}
    return [label for label in alike if not told.isdisjoint(map(_last_part, label.names))] or alike


def _last_part(name: str) -> str:
    return re.split("[.:#]", name.lower())[-1]


def tally(findings: tuple[Finding, ...], labels: list[Label], marks: set[str]) -> Counter[tuple[str, bool]]:
    """For each share, how many count for it and how many against."""
    found = [[label for label in labels_of(finding, labels) if label.mark in marks] for finding in findings]
    real = [label for label in labels if label.mark in marks]
    counts = Counter(("listed", bool(own)) for own in found)
    counts.update(("real", any(label in own for own in found)) for label in real)
    if not real:
        counts["clean", not findings] += 1
    if findings:
        counts["held", any(found)] += 1
    return counts


def share(part: int, whole: int) -> str:
    if not whole:
        return "none"
    low, high = interval(part, whole)
    return f"{part} of {whole}: {part / whole:.0%} ({100 * low:.0f} to {100 * high:.0f})"


def judged(clones: Path) -> Iterator[tuple[str, tuple[Finding, ...], list[Label]]]:
    document = yaml.load(LABELS.read_text(), Loader=yaml.BaseLoader)
    for draw, repositories in msgspec.convert(document, dict[str, dict[str, dict[str, list[Label]]]]).items():
        for name, commits in repositories.items():
            with closing(Repository(clones / name.replace("/", "+"))) as repository:
                yield from ((draw, findings_for(repository, one), own) for one, own in commits.items())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", type=Path)
    commits = list(judged(parser.parse_args().clones))
    print("| Reading | Draw | Commits | " + " | ".join(heading for heading, _ in SHARES.values()) + " |")
    print("|---" * (3 + len(SHARES)) + "|")
    totals = {}
    for reading, marks in READINGS.items():
        for draw in (*dict.fromkeys(one[0] for one in commits), "all"):
            each = [
                tally(findings, labels, marks) for own, findings, labels in commits if draw in (own, "all")
            ]
            counts = totals[reading] = sum(each, Counter())
            cells = (share(counts[key, True], counts[key, True] + counts[key, False]) for key in SHARES)
            print(f"| {reading} | {draw} | {len(each)} | " + " | ".join(cells) + " |")
    primary = totals["Primary"]
    return any(
        primary[key, True] < target * (primary[key, True] + primary[key, False])
        for key, (_, target) in SHARES.items()
    )


if __name__ == "__main__":
    sys.exit(main())
