"""What is wrong with an xlsx file's formulas and their values."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property

from deskhand.core.wording import counted, listed
from deskhand.documents import libreoffice
from deskhand.documents.findings import Flaw
from deskhand.documents.workbooks.areas import Area
from deskhand.documents.workbooks.checks.contents import where
from deskhand.documents.workbooks.formulas.book import Book, Formula, Sheet
from deskhand.documents.workbooks.formulas.dependents import Source, readers
from deskhand.documents.workbooks.formulas.references import Spot
from deskhand.documents.workbooks.formulas.trust import Trust, verdicts
from deskhand.documents.workbooks.formulas.values import Outcome, computed

_SHOWN = 80
_CAUSES = {
    "#DIV/0!": "It divides by zero or by an empty cell.",
    "#N/A": "What it looks up is not there. Check for spaces, and for numbers held as text.",
    "#NAME?": "It uses a name that is not defined, or text without quotes.",
    "#NUM!": "A number is out of the function's range.",
    "#REF!": "It refers to a cell or sheet that is not there.",
    "#SPILL!": "Other cells are in the way of its values.",
    "#VALUE!": "An argument is of the wrong kind, such as text for a number.",
}


class Results:
    """Values that are missing are computed, so the same errors show before and after `deliver`."""

    def __init__(self, book: Book) -> None:
        self._book = book
        self._verdicts = verdicts(book)

    @cached_property
    def outcome(self) -> Outcome:
        if any(not formula.stored for formula in self._book.formulas):
            return computed(self._book, self._verdicts)
        unsure = Trust.NOBODY if libreoffice.program() else Trust.OFFICE
        return Outcome(
            {formula: formula.stored for formula in self._book.formulas if formula.stored},
            withheld={f: v.why for f, v in self._verdicts.items() if v.trust >= unsure and not v.volatile},
        )

    def flaws(self, constants: dict[Sheet, dict[Spot, str]]) -> Iterator[Flaw]:
        """Causes come before their effects. `constants` are the errors that no formula gives."""
        faulty = [formula for formula, verdict in self._verdicts.items() if verdict.fault]
        for group in _groups(faulty, lambda formula: formula.shape):
            verdict = self._verdicts[group[0]]
            yield _flaw(group, f"{verdict.fault}.", verdict.fault, excusable=verdict.excusable)
        if not self._book.setting("calcPr", "iterate"):
            for group in _groups(self.outcome.circular):
                what = "is in a circular reference, or reads one. Leave its own cell out of what it reads."
                yield _flaw(group, what, "circular")
        yield from self._errors(constants)
        for group in _groups(self._unstored()):
            what = "formulas with no stored value. `deliver` computes and stores them."
            yield Flaw(_where(group), what, count=len(group))

    def _unstored(self) -> Iterator[Formula]:
        results = self.outcome.results
        return (
            f for f in self._book.formulas if not f.stored and f in results and not results[f].same(f.zeros)
        )

    def _errors(self, constants: dict[Sheet, dict[Spot, str]]) -> Iterator[Flaw]:
        errors = {f: result.error for f, result in self.outcome.results.items() if result.error}
        sources: list[Source] = [(formula.sheet, formula.area) for formula in errors]
        for sheet, codes in constants.items():
            sources += [(sheet, Area(*spot, *spot)) for spot in codes]
            for code in dict.fromkeys(codes.values()):
                spots = [spot for spot in codes if codes[spot] == code]
                yield Flaw(where(sheet.name, spots), error_value(code), True, count=len(spots))
        # NA() is how a gap is put in a chart.
        errors = {f: code for f, code in errors.items() if not (code == "#N/A" and "NA()" in f.text.upper())}
        effects = readers(self._book, sources, errors) if errors else set()
        for group in _groups((f for f in errors if f not in effects), lambda f: (errors[f], f.shape)):
            code = errors[group[0]]
            yield _flaw(group, f"gives {code}. {_CAUSES.get(code, '')}".strip(), code)
        for group in _groups((f for f in errors if f in effects), lambda f: (errors[f], f.shape)):
            code = errors[group[0]]
            yield _flaw(group, f"gives {code}, and reads a cell that has an error.", code)

    def notes(self) -> Iterator[str]:
        outcome = self.outcome
        reasons = listed(list(dict.fromkeys(outcome.withheld.values())), 5)
        helps = not libreoffice.program() and any(
            self._verdicts[f].trust < Trust.NOBODY for f in outcome.withheld
        )
        if left := [formula for formula in self._book.formulas if formula not in outcome.results]:
            yield (
                f"No value is stored for {counted(len(left), 'formula')} ({_places(left)}), as none could be "
                f"trusted here{f' because of {reasons}' if reasons else ''}. Excel computes them on opening; "
                f"previews show them blank.{' With LibreOffice installed, more can be computed.' * helps}"
            )
        if kept := [formula for formula in outcome.withheld if formula in outcome.results]:
            yield f"The stored values at {_places(kept)} could not be computed again, because of {reasons}."


def error_value(code: str) -> str:
    return f"holds the error {code}. Correct it, or clear the cell."


def _groups(formulas: Iterable[Formula], key: Callable[[Formula], Hashable] = bool) -> list[list[Formula]]:
    groups: defaultdict[Hashable, list[Formula]] = defaultdict(list)
    for formula in formulas:
        groups[formula.sheet, key(formula)].append(formula)
    return list(groups.values())


def _where(group: list[Formula]) -> str:
    return where(group[0].sheet.name, (formula.spot for formula in group))


def _places(formulas: list[Formula]) -> str:
    return listed([_where(group) for group in _groups(formulas)], 3)


def _flaw(group: list[Formula], what: str, kind: str, *, excusable: bool = True) -> Flaw:
    first = group[0]
    shown = first.text if len(first.text) <= _SHOWN else f"{first.text[:_SHOWN]}…"
    like = f" (with {len(group) - 1:,} more)" if len(group) > 1 else ""
    return Flaw(_where(group), f"={shown}{like} {what}", excusable, f"{kind} {first.shape}", len(group))
