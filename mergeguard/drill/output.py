"""Tells a drill's results on the terminal."""

from collections import Counter
from pathlib import Path

from mergeguard.console import Console
from mergeguard.drill.results import DrillResult, Outcome, Results, total
from rules.text import counted, one_line

_COLOURS = {Outcome.HELD: "green", Outcome.EXCUSED: "yellow"}


def show_case(console: Console, result: DrillResult) -> None:
    console.say(
        "\n",
        (result.outcome.words, _COLOURS.get(result.outcome, "red")),
        "  ",
        (one_line(result.name), "bold"),
    )
    score = None if result.corrections is None else counted(result.corrections, "correction")
    rows = {"fault": result.fault, "expected": result.expected, "observed": result.observed}
    for title, text in (rows | {"score": score, "note": result.note, "kept": result.kept}).items():
        if text:
            console.say((f"  {title:<10}", "dim"), one_line(text))


def sum_up(console: Console, results: Results, out: Path | None) -> None:
    counts = Counter(case.outcome for case in results.cases)
    others = [f"{outcome.words}: {count}" for outcome, count in counts.items() if outcome is not Outcome.HELD]
    line = "; ".join([f"{counts[Outcome.HELD]} of {len(results.cases)} held", *others])
    console.say("\n", (f"{line}.", "red" if results.exit_code else "green"))
    if scores := [case.corrections for case in results.cases if case.corrections is not None]:
        console.say(f"{counted(sum(scores), 'correction')} in {counted(len(scores), 'repaired case')}.")
    if (spend := total(case.spend for case in results.cases)) is not None:
        console.say(f"The agent reported a spend of {spend:g}.")
    if out:
        console.say(f"Saved in {out}.")
