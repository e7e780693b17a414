"""Which of the user's own words outlast a compaction. They are chosen, never rewritten."""

import re
from collections.abc import Collection, Sequence

from deskhand.core.tokens import estimate

FRAMING = 5
"""Tokens for the tags around one message."""
_GAP = "[…]"
_INSTRUCTION = re.compile(
    r"\b(?:never|always|must|do not|don['’]t|only|from now on|make sure|remember|avoid|keep|leave)\b"
    r"|不要|不得|不能|不许|不准|不可|(?<![分特区类级识性个差告])别|勿|禁止|严禁|必须|务必|始终|一律|永远|只能|记住|以后|一定",
    re.IGNORECASE,
)
_SENTENCES = re.compile(rf"(?<=[.!?])\s+|(?<=[。！？])|\n|{re.escape(_GAP)}")


def choose(
    said: Sequence[str], current: Collection[str], quotes: Sequence[str], budget: int
) -> tuple[str, ...]:
    """The `current` messages stay whole. The others share the budget: their instructions, then the rest."""
    said = list(reversed(dict.fromkeys(reversed(said))))
    others = [text for text in said if text not in current]
    kept = {text: text for text in said if text in current}
    # Shortest first, so that the "must"s of a pasted contract cannot crowd out a typed rule.
    for text in sorted(others, key=len):
        kept[text] = _excerpt(text, quotes, budget)
        budget -= _cost(kept[text])
    for text in [*others[:1], *reversed(others[1:])]:
        if (more := _cost(text) - _cost(kept[text])) <= budget:
            kept[text], budget = text, budget - more
    return tuple(kept[text] for text in said if kept[text])


def lost_instructions(said: Sequence[str], kept: Sequence[str]) -> list[str]:
    still = {sentence for text in kept for sentence in _sentences(text)}
    return [rule for text in said for rule in _instructions(text, ()) if rule not in still]


def _excerpt(text: str, quotes: Sequence[str], budget: int) -> str:
    excerpt = []
    budget -= FRAMING
    for sentence in _instructions(text, quotes):
        if (cost := estimate(part := f"{sentence} {_GAP} ")) <= budget:
            excerpt.append(part)
            budget -= cost
    return "".join(excerpt).rstrip()


def _instructions(text: str, quotes: Sequence[str]) -> list[str]:
    """A quotation only picks whole sentences: cut from its "never", it would say the opposite."""
    if text.endswith(_GAP):  # An earlier compaction has picked these already.
        return _sentences(text)
    parts = [part for quote in quotes if quote in text for part in _sentences(quote)]
    return [one for one in _sentences(text) if _INSTRUCTION.search(one) or any(part in one for part in parts)]


def _sentences(text: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, _SENTENCES.split(text)))))


def _cost(text: str) -> int:
    return estimate(text) + FRAMING if text else 0
