"""What is wrong with the values in a workbook, whatever its format."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from deskhand.core.wording import counted, listed
from deskhand.documents.findings import Flaw
from deskhand.documents.placeholders import Columns, leftovers
from deskhand.documents.wording import quote
from deskhand.documents.workbooks.areas import place, rectangles
from deskhand.documents.workbooks.formulas.references import Spot

_LONGEST_TEXT = 32_767
_KEPT_DIGITS = 15


def where(sheet: str, spots: Iterable[Spot]) -> str:
    return place(sheet, listed(rectangles(sorted(spots)), 5))


class Contents:
    """Is shown each value of one sheet, and gathers like flaws into one."""

    def __init__(self, sheet: str) -> None:
        self._sheet = sheet
        self._found: defaultdict[tuple[str, bool], list[Spot]] = defaultdict(list)
        self._columns = Columns[Spot]()
        self.filled = self.rows = self.columns = 0

    def see(self, spot: Spot) -> None:
        self.filled += 1
        self.rows = spot[0]
        if spot[1] > self.columns:
            self.columns = spot[1]

    def text(self, spot: Spot, text: str) -> None:
        self._columns.text(spot[1], text, spot)
        for fault in _in_text(text):
            self._found[fault].append(spot)

    def number(self, spot: Spot, number: float, code: str) -> None:
        self._columns.figure(spot[1])
        if not 1e15 <= abs(number) < 1e30 or "E+" in code.upper():
            return
        # A round figure has lost nothing. An identifier may end in a zero or two.
        if len(f"{abs(number):.14e}".partition("e")[0].rstrip("0")) >= _KEPT_DIGITS - 2:
            what = (
                f"a number of 16 digits or more, of which Excel keeps {_KEPT_DIGITS}. "
                "If it is an ID or a code, take it from the source again and store it as text."
            )
            self.add(spot, what, excusable=True)

    def add(self, spot: Spot, what: str, *, excusable: bool) -> None:
        self._found[what, excusable].append(spot)

    def flaws(self) -> Iterator[Flaw]:
        for (what, excusable), spots in self._found.items():
            yield Flaw(where(self._sheet, spots), what, excusable, count=len(spots))
        if spots := self._columns.strays():
            yield Flaw(where(self._sheet, spots), _leftover("None"), True, count=len(spots))

    def __str__(self) -> str:
        size = f"{counted(self.rows, 'row')}, {counted(self.columns, 'column')}" if self.filled else "empty"
        return f"{self._sheet} ({size})"


def _leftover(mark: str) -> str:
    return f"the placeholder {quote(mark)} is left. Fill it in or remove it."


@lru_cache(4096)
def _in_text(text: str) -> tuple[tuple[str, bool], ...]:
    found = [(_leftover(mark), True) for mark in leftovers(text)]
    if "\ufffd" in text:
        found.append(("garbled text (U+FFFD). Read the source again in its right encoding.", True))
    if len(text) > _LONGEST_TEXT:
        found.append(
            (f"more than the {_LONGEST_TEXT:,} characters that Excel takes in a cell. Split it.", False)
        )
    return tuple(found)
