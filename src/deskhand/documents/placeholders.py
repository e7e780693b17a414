"""The marks of a template that nobody filled in."""

import re
from collections import Counter
from collections.abc import Hashable
from typing import Generic, TypeVar

Place = TypeVar("Place")

_FIELD = (
    r"(?:name|date|title|subtitle|address|company|client|customer|recipient|amount|number|e-?mail|phone"
    r"|city|position|signature|logo|placeholder|tbd|todo|tbc|here)"
)
_ORDER = r"(?:insert|enter|your|fill in|replace with|type (?:the|your|a)|add (?:your|a))"
_WORDS = r"(?:[a-z'’/]{1,20}[ _])"
_PROMPT = rf"(?i:{_ORDER}[ _][^\[\]<>\n]{{1,60}}|{_WORDS}{{0,3}}{_FIELD}|(?:name|date) of [a-z ]{{1,30}})"
_WANTED = r"(?:待填写?|待补充?|待完善|待插入|占位符?)"
_CHINESE_ORDER = r"(?:请?在?此处|请(?=填写|输入|插入)|(?=插入))(?:填写|输入|插入|添加|键入)"
_CHINESE_PROMPT = rf"(?:\w{{0,10}}{_WANTED}|{_CHINESE_ORDER})[^\[\]【】<>\n]{{0,30}}"
_CHINESE_FIELD = r"[一-鿿]{0,6}(?:名称|姓名|日期|金额|地址)"
_STRAY = r"(?:TODO|TBD|FIXME|[Xx]{3,8}|待填写|待补充|[$¥€£]?nan%?|NaN|NaT|<NA>|undefined|\[object Object\])"
_FIGURE = re.compile(r"\W{0,4}\d[\d\W]{0,40}")

# Every repeat is bounded, which keeps the search linear.
_MARKS = re.compile(
    "|".join(
        (
            r"\{\{[^{}\n]{0,3}\w[^{}\n]{0,80}\}\}",
            r"\{%[-a-z]{0,3} ?(?:if|for|else|end)[^{}\n]{0,80}%\}",
            r"\$\{\w[\w. ]{0,60}\}",
            rf"(?<![\\/{{}}A-Za-z0-9])\{{(?i:{_WORDS}{{0,3}}{_FIELD})\}}",
            # Not an index in code, nor the text of a Markdown link.
            rf"(?<![A-Za-z0-9_\]])\[(?!(?i:(?:click |see )?here)\])(?:{_PROMPT}|[Xx]{{2,8}})\](?![(\[])",
            # Not a tag such as <title>, nor a type such as List<Customer>.
            rf"(?<![A-Za-z0-9_])<<?(?![a-z_]{{1,20}}>|[A-Za-z]{{1,20}} [^<>\n]{{0,60}}=){_PROMPT}>>?",
            r"«(?:[A-Za-z]{1,20}_\w{1,40}|(?i:[a-z]{0,20}name|address(?:block)?|greetingline))»",
            rf"[\[【<]{_CHINESE_PROMPT}[\]】>]",
            rf"[（(]{_WANTED}[）)]",
            # As a label, 【药品名称】 opens its line and has its value after it.
            rf"(?<![A-Za-z0-9_])[\[<]{_CHINESE_FIELD}[\]>]|(?<=[：:])【{_CHINESE_FIELD}】",
            r"(?i:\blorem ipsum\b)",
            r"\bClick (?:or tap )?(?:here |icon )?to (?:add|edit|enter) (?:a |Master )?"
            r"(?:title|subtitle|text|notes|picture|date)\b(?! [a-z]{1,4} )",
            r"(?:单击|点击)(?:或点击)?此处(?:添加|编辑|输入)[一-鿿]{0,10}",
            r"(?<![A-Za-z0-9*×])(?:[Xx]{2,6}|×{2,6}) ?(?:有限公司|公司|集团|项目|部门|单位|先生|女士|万?元)",
            r"(?<![A-Za-z0-9])(?:20[Xx]{2}|[Xx×]{2,4})年[Xx×]{1,2}月(?:[Xx×]{1,2}日)?",
            rf"(?:^|(?<=[:：\t|])) {{0,4}}{_STRAY}(?=[.。]?[ \r]{{0,4}}(?:$|[\t|]))",
            r"^ {0,4}(?:TODO|FIXME)(?=[:：])",
        )
    ),
    re.MULTILINE,
)


class Columns(Generic[Place]):
    """Finds `None` where a figure should stand. Among words it is an answer, as in a column of risks."""

    def __init__(self) -> None:
        self._lead: Counter[Hashable] = Counter()
        self._nones: list[tuple[Hashable, Place]] = []

    def figure(self, column: Hashable) -> None:
        self._lead[column] += 1

    def text(self, column: Hashable, text: str, place: Place) -> None:
        if text.strip() == "None":
            self._nones.append((column, place))
        elif text.strip():
            self._lead[column] += 1 if _FIGURE.fullmatch(text) else -1

    def strays(self) -> list[Place]:
        return [place for column, place in self._nones if self._lead.get(column, -1) >= 0]


def leftovers(text: str) -> list[str]:
    """Each mark once, in order."""
    return list(dict.fromkeys(mark[0].strip() for mark in _MARKS.finditer(text)))
