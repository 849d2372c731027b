"""What a comment says to the guard: commands, mere assent, or something more."""

import re
from difflib import get_close_matches
from functools import cache, lru_cache
from itertools import pairwise

from msgspec import Struct

from forge.facts import Note
from ledger.accounts import Accounts
from ledger.answers import Choice, addressed, answer_in, own_lines, spelling, visible_lines
from ledger.markers import ends_in_marker, has_marker
from rules.tables import table

VERBS = ("hold", "resume", *Choice)
_HOLD = re.compile(r"hold(?![\w-])", re.IGNORECASE)
_RESUME = re.compile(r"resume(?:,? please)?[\s.!*_]*", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
_MENTION = re.compile(r"@([\w.-]*\w)")
_LONGEST_ASSENT = 200
# Skin tones, as characters and in shortcodes, and the selector that makes a symbol an emoji.
_EMOJI_VARIANT = re.compile("[\U0001f3fb-\U0001f3ff\ufe0f]|_tone[1-5](?=:)")


class Comment(Struct, frozen=True, kw_only=True):
    holds: bool = False
    tells_somebody_to_hold: bool = False
    """By a mention, which may be of an account that the guard has had. GitLab forgets a deleted account's name."""
    resumes: bool = False
    answers: tuple[str, ...] = ()
    """The spellings of the findings that it names."""
    unclear: bool = False
    """A line is meant for the guard, and is no command."""
    meant: str = ""
    """The verb that such a line comes close to."""
    says_more: bool = False
    """It has something that is neither a command nor assent."""

    @property
    def is_for_the_guard(self) -> bool:
        return self.holds or self.resumes or self.unclear or bool(self.answers)

    @property
    def is_assent(self) -> bool:
        return not (self.says_more or self.is_for_the_guard)


def comment_in(note: Note, accounts: Accounts) -> Comment:
    """Text with a marker gives no command: the guard's notes spell commands out, and anyone can paste one."""
    if has_marker(note.body):
        return Comment(says_more=True)
    return _read(note.body, accounts.names, accounts.agent_names)


def is_guards_own(note: Note, accounts: Accounts) -> bool:
    """The heal account may be a person's, so the author alone does not tell."""
    return note.author.id in accounts.guard and ends_in_marker(note.body)


@lru_cache(maxsize=2048)
def _read(body: str, names: tuple[str, ...], agents: tuple[str, ...]) -> Comment:
    lines = list(filter(None, own_lines(body)))
    orders = [(line, addressed(line, names)) for line in lines]
    answers = [answer for line in lines if (answer := answer_in(line, names))]
    holds = [line for line, order in orders if order and _HOLD.match(order)]
    resumes = [line for line, order in orders if order and _RESUME.fullmatch(order)]
    commands = {*holds, *resumes}
    rest = [
        line for line in lines if not (line in commands or answer_in(line, names) or _is_assent(line, agents))
    ]
    attempts = [meant for line in rest if (meant := _attempted(line, names)) is not None]
    shown = [line for line in visible_lines(body) if line.replace("`", "").strip()]
    quotes = sum(line.lstrip().startswith(">") for line in shown)
    # Assent to a quotation can be assent to a doubt. What `own_lines` leaves out for its length is unread.
    is_unread = len(lines) < len(shown) - quotes or not lines
    agrees_with_quote = (quotes or ">>>" in body) and not (answers or commands)
    return Comment(
        holds=bool(holds),
        tells_somebody_to_hold=any(_HOLD.match(_after_mention(line)) for line in lines),
        resumes=bool(resumes),
        answers=tuple(spelling(name) for _, name in answers),
        unclear=bool(attempts),
        meant=next(filter(None, attempts), ""),
        says_more=bool(rest or is_unread or agrees_with_quote),
    )


def _after_mention(line: str) -> str:
    found = _MENTION.match(line.replace("\\", ""))
    return (found and addressed(line, [found[1].casefold()])) or ""


def _attempted(line: str, names: tuple[str, ...]) -> str | None:
    """The verb that a line seems to try, empty if none is near, and None if it only talks about the guard."""
    if (order := addressed(line, names)) is not None:
        words = _WORD.findall(order.lower())
        near = get_close_matches(words[0], VERBS, 1, 0.7) if words else []
        return near[0] if near else "" if line[0] in "@/" or len(words) < 2 else None
    words = _WORD.findall(line.lower())
    pairs = (pair for pair in pairwise(words) if pair[1] in VERBS)
    return next((verb for name, verb in pairs if get_close_matches(name, ["mergeguard"], 1, 0.8)), None)


def _is_assent(line: str, agents: tuple[str, ...]) -> bool:
    """It may be addressed to an agent. A mention of anybody else can ask for a second opinion."""
    if len(line) > _LONGEST_ASSENT or ".." in line:
        return False
    text = _EMOJI_VARIANT.sub("", line.casefold().replace("\\", ""))
    text = _MENTION.sub(lambda found: "" if found[1] in agents else found[0], text)
    return bool(_assent().fullmatch(" ".join(text.split())))


@cache
def _assent() -> re.Pattern[str]:
    rows = table("assent")
    codes = [f":{code}:" for names in rows["emoji"].values() for code in names]
    phrases = sorted([*rows["words"], *rows["emoji"], *codes], key=len, reverse=True)
    gap = r"[\s.,!*_\u3002\uff01]*+"
    return re.compile(rf"{gap}(?:(?>{'|'.join(map(re.escape, phrases))}){gap})+")
