"""Which skills or tools suit a few words, in any language."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import Protocol, TypeVar

from deskhand.skills.skill import skill_name

# Chinese and Japanese put no spaces between words, so pairs of characters stand in for them.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"([{_UNSPACED}]+)|([^\W_{_UNSPACED}]+)")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|ies|es|s|e|y)$")
_EMPTY = frozenset(("a", "an", "and", "for", "in", "of", "or", "the", "to", "use", "when", "with", "skill"))
_NAME_WEIGHT = 3


class Described(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def description(self) -> str: ...


T = TypeVar("T", bound=Described)


def ranked(skills: Sequence[T], words: str) -> list[T]:
    wanted = _terms(words[:500], singles=False)
    texts = [(_terms(skill.name) & wanted, _terms(skill.description) & wanted) for skill in skills]
    counts = {term: sum(term in name or term in about for name, about in texts) for term in wanted}
    rarity = {term: math.log(1 + len(skills) / count) for term, count in counts.items() if count}
    scores = {
        skill.name: _NAME_WEIGHT * math.fsum(map(rarity.__getitem__, name))
        + math.fsum(map(rarity.__getitem__, about))
        for skill, (name, about) in zip(skills, texts, strict=True)
    }
    if matching := [skill for skill in skills if scores[skill.name]]:
        return sorted(matching, key=lambda skill: -scores[skill.name])
    return _spelled_like(skills, skill_name(words))


def _terms(text: str, *, singles: bool = True) -> set[str]:
    terms: set[str] = set()
    for run, word in _WORD.findall(unicodedata.normalize("NFKC", text).lower()):
        terms.update(run[n : n + 2] for n in range(len(run) - 1))
        terms.update(run if singles or len(run) == 1 else ())
        if word and word not in _EMPTY:
            terms.add(_ENDING.sub("", word))
    return terms


def _spelled_like(skills: Sequence[T], name: str) -> list[T]:
    from difflib import get_close_matches

    by_name = {skill.name: skill for skill in skills}
    close = [*get_close_matches(name, by_name, cutoff=0.75), *(n for n in by_name if name and name in n)]
    return [by_name[match] for match in dict.fromkeys(close)]
