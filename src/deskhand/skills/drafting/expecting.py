"""What has to appear after a step, chosen so that it also appears for another item."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from deskhand.skills.drafting.draft import Deed, ShownValue
from deskhand.skills.drafting.replacing import pattern_of, stands_in, texts_of

_OUTCOME = re.compile(
    r"(?i)\b(?:saved|done|sent|success\w*|complete\w*|submitted|created|added|updated|deleted|removed|approved"
    r"|exported|archived|uploaded|thank)\b|已|成功|完成"
)
_READ_BACK = ("fill", "type", "select", "download", "upload", "close")
_LONGEST = 80


def with_expectations(deeds: Sequence[Deed], values: Sequence[ShownValue]) -> list[Deed]:
    varying = sorted((each.text for each in values if each.varies), key=len, reverse=True)
    rows = (each.worked.mark.row for each in deeds if each.worked and each.worked.mark)
    others = [cell for row in rows for cell in row if cell not in varying and len(cell) > 1]
    found, of_an_item = [], False
    for deed, following in zip_longest(deeds, deeds[1:]):
        if deed.worked and deed.tool in ("browser_act", "desktop_act"):
            arguments = dict(deed.arguments)
            stated = str(arguments.pop("expect", ""))
            of_an_item |= any(stands_in(v, text) for _, text in texts_of(arguments) for v in varying)
            seen = () if arguments["action"] in _READ_BACK else deed.worked.appeared
            # What a site shows for one item may be that item's own data. A program's is mostly its labels.
            wary = of_an_item and deed.tool == "browser_act"
            ahead = (
                [text for key, text in texts_of(following.arguments) if key == "name"] if following else []
            )
            texts = [(stated, False), *((each, wary and each not in ahead) for each in seen)]
            stable = (_stable(text.strip(), varying, others, wary=doubt) for text, doubt in texts)
            expect = next(filter(None, stable), "")
            deed = replace(deed, arguments=arguments | ({"expect": expect} if expect else {}))
        found.append(deed)
    return found


def _stable(text: str, varying: Sequence[str], others: Sequence[str], *, wary: bool) -> str:
    own = [each for each in varying if stands_in(each, text)]
    rest = re.sub("|".join(map(pattern_of, own)), "\0", text) if own else text
    unsteady = "|".join([r"[0-9][\w.,:/-]*", *map(pattern_of, others)])
    general = not wary or _OUTCOME.search(rest) or (own and len(rest.split()) <= 2)
    if general and len(text) <= _LONGEST and not re.search(unsteady, rest):
        return text
    # A count, a time or a new number is left out.
    for piece in re.split(unsteady, rest):
        if _OUTCOME.search(piece) and "\0" not in piece:
            return piece.strip(" :#：")[:_LONGEST]
    return next((each for each in own if 2 < len(each.encode()) <= _LONGEST and "\n" not in each), "")
