"""Scores test_integrity against model-labelled commits of public repositories.

    python -m benchmarks.accuracy.test_integrity CLONES [--labels FILE]

CLONES is a folder with a full clone of each repository in the labels, named `owner+name`.
It lists each disagreement, prints the figures, and exits with 1 if either misses its target.
"""

import argparse
import csv
import sys
from collections import defaultdict
from contextlib import closing
from datetime import date
from pathlib import Path

from benchmarks.accuracy.wilson import interval
from forge.diff import Diff
from forge.git import Repository
from gates.change import Change
from gates.static.test_integrity import check
from rules.policy import Policy

TARGET = 0.9
LABELS = ("weakens", "clean")


def messages(clone: Path, commit: str) -> list[str]:
    with closing(Repository(clone)) as repository:
        if not clone.is_dir() or repository.commit_id(commit) is None:
            sys.exit(
                f"{clone} does not hold the commit {commit}. Clone the repository there, with its history."
            )
        change = Change(diff=Diff(repository, f"{commit}^", commit), today=date.today())
        return [finding.message for finding in check(change, Policy()).findings]


def figure(agreed: list[bool]) -> str:
    if not agreed:
        return "none drawn"
    right, count = sum(agreed), len(agreed)
    low, high = interval(right, count)
    return f"{right} of {count}, {right / count:.0%} ({low:.0%} to {high:.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clones", type=Path)
    parser.add_argument("--labels", type=Path, default=Path(__file__).with_name("test_integrity_labels.csv"))
    options = parser.parse_args()
    rows = list(csv.DictReader(options.labels.read_text().splitlines()))
    agreed: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for row in rows:
        found = messages(options.clones / row["repository"].replace("/", "+"), row["commit"])
        agrees = bool(found) == (row["label"] == "weakens")
        for draw in (row["draw"], "all"):
            agreed[draw, row["label"]].append(agrees)
        if not agrees:
            print(row["repository"], row["commit"][:10], row["label"], found[0] if found else "(silent)")
    print("\n| Draw | Weakening commits caught | Clean commits silent |\n|---|---:|---:|")
    for draw in (*dict.fromkeys(row["draw"] for row in rows), "all"):
        print(f"| {draw} |", *(f"{figure(agreed[draw, label])} |" for label in LABELS))
    sys.exit(any(sum(agreed["all", label]) < TARGET * len(agreed["all", label]) for label in LABELS))


if __name__ == "__main__":
    main()
