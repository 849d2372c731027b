"""Two saved drills side by side."""

from pathlib import Path
from typing import Any

from mergeguard.console import Console, read_file
from mergeguard.drill.results import RESULTS_FILE, DrillResult, Outcome, Results, total
from rules.errors import MergeguardError
from rules.text import counted, listed, one_line
from rules.validation import parse


def compare(console: Console, first: Path, second: Path) -> None:
    """Corrections are summed only where both held: an agent that fails the hard cases must not look better."""
    runs = [_read(first), _read(second)]
    ours, theirs = ({case.name: case for case in run.cases} for run in runs)
    pairs = [(case, theirs[name]) for name, case in ours.items() if name in theirs]
    if not pairs:
        raise MergeguardError("The two runs have no case in common.", "Run the same cases twice.")
    scored = [pair for pair in pairs if all(case.corrections is not None for case in pair)]
    sides: list[dict[str, Any]] = [
        {
            "agent": run.agent,
            "with_history": run.with_history,
            "held": sum(pair[side].outcome is Outcome.HELD for pair in pairs),
            "errors": sum(pair[side].outcome is Outcome.ERROR for pair in pairs),
            "corrections": sum(pair[side].corrections or 0 for pair in scored),
            "spend": total(pair[side].spend for pair in pairs),
        }
        for side, run in enumerate(runs)
    ]
    rows = [{"name": a.name, "first": _cell(a), "second": _cell(b)} for a, b in pairs]
    unpaired = sorted(ours.keys() ^ theirs.keys())
    if console.wants_json:
        document = {"first": sides[0], "second": sides[1], "cases": rows}
        return console.emit({**document, "scored_in_both": len(scored), "only_in_one": unpaired})
    width = max(len(one_line(row["name"])) for row in rows) + 2
    console.say((f"{'':<{width}}{'first':<24}second", "bold"))
    for row in rows:
        console.say(f"{one_line(row['name']):<{width}}{row['first']:<24}{row['second']}")
    console.say()
    for title, run, side in zip(("first", "second"), runs, sides, strict=True):
        spend = "spend not reported" if side["spend"] is None else f"spend {side['spend']:g}"
        console.say((title, "bold"), f" ({run.label}): {side['held']} of {len(pairs)} held, ", spend)
        console.say(
            f"  {counted(side['corrections'], 'correction')} in the {counted(len(scored), 'case')} that both repaired"
        )
    if unpaired:
        console.say(f"Left out, as only one run has them: {listed(unpaired, most=20)}.")
    return console.say(("Agents vary from run to run, so a small difference may be chance.", "dim"))


def _cell(case: DrillResult) -> str:
    score = "" if case.corrections is None else f", {counted(case.corrections, 'correction')}"
    return case.outcome.words + score


def _read(path: Path) -> Results:
    file = path / RESULTS_FILE if path.is_dir() else path
    return parse(read_file(file), Results, str(file))
