"""Scores test_integrity against model-labelled commits of public repositories.

    .venv/bin/python benchmarks/accuracy/test_integrity.py CLONES [--labels FILE]

CLONES is a folder with a full clone of each repository in the labels, named `owner+name`.
"""

import argparse
import csv
import sys
from collections import Counter
from contextlib import closing
from datetime import date
from pathlib import Path

from forge.diff import Diff
from forge.git import Repository
from gates.change import Change
from gates.static.test_integrity import check
from rules.policy import Policy


def messages(clone: Path, commit: str) -> list[str]:
    with closing(Repository(clone)) as repository:
        if not clone.is_dir() or repository.commit_id(commit) is None:
            sys.exit(
                f"{clone} does not hold the commit {commit}. Clone the repository there, with its history."
            )
        change = Change(diff=Diff(repository, f"{commit}^", commit), today=date.today())
        return [finding.message for finding in check(change, Policy()).findings]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clones", type=Path)
    parser.add_argument("--labels", type=Path, default=Path(__file__).with_name("test_integrity_labels.csv"))
    options = parser.parse_args()
    total: Counter[tuple[str, str]] = Counter()
    right: Counter[tuple[str, str]] = Counter()
    for row in csv.DictReader(options.labels.read_text().splitlines()):
        found = messages(options.clones / row["repository"].replace("/", "+"), row["commit"])
        agrees = bool(found) == (row["label"] == "weakens")
        for key in ((row["label"], "all"), (row["label"], row["draw"])):
            total[key] += 1
            right[key] += agrees
        if not agrees:
            print(row["repository"], row["commit"][:10], row["label"], found[0] if found else "(silent)")
    for (label, draw), count in sorted(total.items()):
        verb = "caught" if label == "weakens" else "silent"
        print(f"{label}, {draw}: {right[label, draw]} of {count} {verb} ({right[label, draw] / count:.0%})")


if __name__ == "__main__":
    main()
