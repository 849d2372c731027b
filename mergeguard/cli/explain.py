"""`mergeguard explain`"""

import click

from mergeguard.cli.console import Console, command
from rules.errors import MergeguardError
from rules.text import listed, quoted


@command("explain")
@click.argument("code", required=False)
def explain(console: Console, code: str | None) -> None:
    """Explain a reason code, or list them all."""
    from rules.codes import catalogue

    codes = catalogue()
    if code is None:
        if console.wants_json:
            return console.emit({"codes": [_described(name) for name in sorted(codes)]})
        for name in sorted(codes):
            console.say((name, "bold"), f"  {codes[name].meaning}")
        return None
    name = code.strip().strip("`").lower()
    if name not in codes:
        from difflib import get_close_matches

        nearest = listed(get_close_matches(name, codes, n=3, cutoff=0))
        raise MergeguardError(f"There is no code {quoted(code)}.", f"The nearest are {nearest}.")
    if console.wants_json:
        return console.emit(_described(name))
    console.say((name, "bold"), f" (verdict: {codes[name].verdict})" if codes[name].verdict else "")
    console.say(codes[name].meaning)
    return console.say(("What to do: ", "bold"), codes[name].remedy)


def _described(name: str) -> dict[str, str | None]:
    from rules.codes import catalogue

    code = catalogue()[name]
    return {"code": name, "verdict": code.verdict, "meaning": code.meaning, "remedy": code.remedy}
