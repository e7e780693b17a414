"""A line that OCR has read, cut into the cells that it runs through."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from deskhand.documents.printed.pieces import CJK, NUMBER, Piece

_SURE = 0.7
_WORD = re.compile(rf"{CJK.pattern}|(?:(?!{CJK.pattern})\S)+")


class Sign(NamedTuple):
    text: str
    centre: float
    confidence: float


def cut(signs: list[Sign], line: Piece, walls: list[float]) -> Iterator[Piece]:
    for _, cell in groupby(signs, lambda sign: bisect(walls, sign.centre)):
        piece, last = None, ""
        for word in _words(list(cell), line):
            numbers = NUMBER.fullmatch(last) and NUMBER.fullmatch(word.text)
            if piece and word.left - piece.right < line.size * (0.4 if numbers else 0.9):
                piece.text += " " * word.spaced + word.text
                piece.right = word.right
            else:
                yield from [piece] if piece else []
                piece = word
            last = word.text
        yield from [piece] if piece else []


def _words(signs: list[Sign], line: Piece) -> Iterator[Piece]:
    text = "".join(sign.text for sign in signs)
    for word in _WORD.finditer(text):
        own = signs[word.start() : word.end()]
        half = line.size * (0.45 if CJK.match(word[0]) else 0.35 if word[0].isupper() else 0.25)
        doubtful = min(sign.confidence for sign in own) < _SURE and any(map(str.isalnum, word[0]))
        yield replace(
            line,
            text=word[0] + "(?)" * doubtful,
            left=own[0].centre - half,
            right=own[-1].centre + half,
            spaced=text[word.start() - 1].isspace(),
            whole=True,
        )
