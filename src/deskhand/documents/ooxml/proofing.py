"""What is wrong with the text of a document or presentation, wherever it stands."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from deskhand.documents.findings import Flaw
from deskhand.documents.fonts import uncovered
from deskhand.documents.placeholders import Columns, leftovers
from deskhand.documents.wording import quote

CHECKED = ("leftover placeholders", "broken characters", "raw Markdown")

_BROKEN = re.compile(r"[\ufffd\x7f-\x9f\ufdd0-\ufdef]|_x00[01][0-9A-F]_|锟斤拷|â€[™œ“”˜]")
# Symbol fonts such as Wingdings keep their characters at F000 to F0FF.
_PRIVATE = re.compile(r"[\ue000-\uefff\uf100-\uf8ff]")
_SYMBOLS = re.compile(r"[\ue000-\uf8ff\ufffd]")
_MARKDOWN = re.compile(
    r"(?<![*A-Za-z0-9)])\*\*[^\W_][^*\n]{0,200}(?<![\s,(])\*\*(?![*A-Za-z0-9])"
    r"|^#{2,6} \w.{0,30}|^# (?!of\b)[A-Z一-鿿].{0,30}|^```|^\|(?: ?:?-{3,80}:? ?\|){1,60}"
    r"|\[[^\[\]\n]{1,100}\]\(https?://[^\s()]{1,300}\)",
    re.MULTILINE,
)
_CODE_FONT = re.compile(r"(?i)courier|consolas|mono\b|menlo|monaco|code")


class Text(NamedTuple):
    place: str
    text: str
    column: str = ""
    """The same for the cells of one column of a table."""
    code: bool = False
    seen: bool = True
    """False for what is only searched: deleted and hidden text, comments, alt text."""


def is_code(font_or_style: str) -> bool:
    return bool(_CODE_FONT.search(font_or_style))


def flaws(texts: Iterable[Text]) -> Iterator[Flaw]:
    columns = Columns[str]()
    for place, text, column, code, seen in texts:
        if not seen:
            continue
        if broken := _BROKEN.search(text):
            advice = "Text was decoded wrongly or holds a control character"
            yield Flaw(place, f"has {broken[0]!r}, which shows as a box or as garbage in any font. {advice}.")
        if code:
            continue
        if column:
            columns.text(column, text, place)
        yield from (_leftover(place, mark) for mark in leftovers(text))
        if raw := _MARKDOWN.search(text):
            yield Flaw(place, f"has raw Markdown, {quote(raw[0])}. Use real formatting.", excusable=True)
    yield from (_leftover(place, "None") for place in columns.strays())


def _leftover(place: str, mark: str) -> Flaw:
    return Flaw(place, f"has the leftover placeholder {quote(mark)}.", excusable=True)


def font_notes(texts: Iterable[Text]) -> Iterator[str]:
    """Office takes a character from any font on the reader's computer, so this one's lack is no flaw."""
    everything = "".join(each.text for each in texts if each.seen)
    if missing := uncovered(_SYMBOLS.sub("", everything)):
        yield f"No font on this computer has {quote(missing)}; they show as boxes wherever that is so."
    if private := _PRIVATE.search(everything):
        yield f"Private characters such as U+{ord(private[0]):04X} show only in the font made for them."
