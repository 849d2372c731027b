"""Scores the itemator gate on real commits, each commit's message standing for the issue.

    python benchmarks/accuracy/itemator.py CLONES             # scores the labelled commits
    python benchmarks/accuracy/itemator.py CLONES --sweep 100 # lists the extras of each clone's newest commits

CLONES holds one clone, bare or not, for each repository in the labels, in a folder named `owner+name`.
A label is a kind and a path. A listed extra is real if a label has its kind and one of its paths.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from datetime import date
from pathlib import Path

import yaml

from forge.diff import Diff
from forge.git import GitError, Repository
from gates.change import Change, Request
from gates.static.itemator import check
from rules.policy import Policy
from rules.words import Finding

IMPLIED = " (implied)"
LABELS = Path(__file__).with_name("itemator_labels.yml")


def findings_for(repository: Repository, commit: str) -> tuple[Finding, ...]:
    title, _, body = repository.text("log", "-1", "--format=%B", commit).partition("\n")
    diff = Diff(repository, f"{commit}^", commit)
    return check(Change(diff=diff, today=date.today(), issue=Request(title, body)), Policy()).findings


def covers(finding: Finding, label: str) -> bool:
    kind, _, path = label.removesuffix(IMPLIED).partition(" ")
    return finding.code == f"extra.{kind}" and path in (finding.path, *finding.paths)


def tally(findings: tuple[Finding, ...], labels: list[str], place: str) -> Counter[str]:
    wrong = [finding for finding in findings if not any(covers(finding, label) for label in labels)]
    missed = [label for label in labels if not any(covers(finding, label) for finding in findings)]
    for finding in wrong:
        print(f"{place} wrongly listed: {finding.code} {finding.name}")
    for label in missed:
        print(f"{place} missed: {label}")
    return Counter(
        {
            "commits": 1,
            "listed": len(findings),
            "listed and real": len(findings) - len(wrong),
            "real": len(labels),
            "real and listed": len(labels) - len(missed),
            "clean": int(not labels),
            "clean and silent": int(not labels and not findings),
        }
    )


def score(clones: Path, without_implied: bool) -> None:
    totals: dict[str, Counter[str]] = {"all": Counter()}
    for sample, repositories in yaml.load(LABELS.read_text(), Loader=yaml.BaseLoader).items():
        totals[sample] = Counter()
        for name, commits in repositories.items():
            with closing(Repository(clones / name.replace("/", "+"))) as repository:
                for commit, every in commits.items():
                    labels = [label for label in every if not (without_implied and label.endswith(IMPLIED))]
                    totals[sample] += tally(findings_for(repository, commit), labels, f"{name} {commit}")
        totals["all"] += totals[sample]
    for sample, counts in totals.items():
        print(f"\n{sample}: {counts['commits']} commits\n  " + "\n  ".join(shares(counts)))


def shares(counts: Counter[str]) -> Iterator[str]:
    for part in ("listed and real", "real and listed", "clean and silent"):
        whole = counts[part.partition(" ")[0]]
        yield f"{part}: {counts[part]} of {whole}" + (f" ({counts[part] / whole:.0%})" if whole else "")


def sweep(clones: Path, count: int) -> None:
    commits = held = 0
    for folder in sorted(clones.iterdir()):
        with closing(Repository(folder)) as repository:
            newest = repository.text("rev-list", "--no-merges", "--min-parents=1", f"-{count}", "HEAD")
            for commit in newest.split():
                try:
                    findings = findings_for(repository, commit)
                except GitError as error:
                    print(f"{folder.name} {commit} left out: {error}")
                    continue
                commits, held = commits + 1, held + bool(findings)
                if findings:
                    print(folder.name, repository.text("log", "-1", "--format=%h %s", commit))
                for finding in findings:
                    print(f"    {finding.code}: {finding.message.partition(' That was not')[0]}")
    print(f"{commits} commits, {held} with extras")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clones", type=Path)
    parser.add_argument("--sweep", type=int, metavar="COUNT")
    parser.add_argument("--without-implied", action="store_true", help="count implied extras as asked for")
    options = parser.parse_args()
    if options.sweep:
        sweep(options.clones, options.sweep)
    else:
        score(options.clones, options.without_implied)
