"""The value of every formula that has one which can be believed."""

from dataclasses import dataclass, field
from datetime import datetime

from deskhand.core.errors import DeskhandError
from deskhand.documents import libreoffice
from deskhand.documents.workbooks.formulas.book import Book, Formula, Result
from deskhand.documents.workbooks.formulas.dependents import downstream
from deskhand.documents.workbooks.formulas.engines import Refusal, Results, by_engine, by_office, circular
from deskhand.documents.workbooks.formulas.trust import Trust, Verdict

_ROUNDS = 5
_OF_THE_DATA = ("#DIV/0!", "#N/A", "#NUM!")


@dataclass
class Outcome:
    results: Results = field(default_factory=dict)
    """What each formula should store. One that is absent should store nothing."""
    circular: list[Formula] = field(default_factory=list)
    withheld: dict[Formula, str] = field(default_factory=dict)
    """What nothing here can compute, and what in it is the reason."""


def computed(book: Book, verdicts: dict[Formula, Verdict]) -> Outcome:
    return _Computation(book, verdicts).outcome()


class _Computation:
    """The engines take turns, each given the other's answers, until neither changes its own."""

    def __init__(self, book: Book, verdicts: dict[Formula, Verdict]) -> None:
        self._book, self._verdicts = book, verdicts
        self._now = datetime.now().astimezone()
        self._found = Outcome(withheld={f: v.why for f, v in verdicts.items() if v.trust == Trust.NOBODY})
        # A stored time or random number stays, or no two runs would agree.
        self._pinned = {f for f, v in verdicts.items() if v.volatile and f.stored}
        self._office: dict[Formula, Result | None] = {
            f: f.stored for f, v in verdicts.items() if v.trust == Trust.OFFICE and f not in self._pinned
        }
        self._theirs: Results = {}
        self._asked_with: dict[Formula, Result | None] | None = None

    def outcome(self) -> Outcome:
        for _ in range(_ROUNDS):
            ours = self._ours()
            if not (changes := self._corrections(ours)):
                break
            self._office.update(changes)
        else:
            self._found.withheld.update(dict.fromkeys(changes, "formulas on which the engines disagree"))
        self._settle(ours | {f: result for f, result in self._office.items() if result})
        return self._found

    def _kept(self) -> dict[Formula, Result | None]:
        return {formula: formula.stored for formula in (*self._found.withheld, *self._pinned)}

    def _ours(self) -> Results:
        given = self._office | self._kept()
        if len(given) == len(self._book.formulas):
            return {}
        try:
            ours = by_engine(self._book, given, self._now)
        except Refusal as refusal:
            if "#CIRC" in str(refusal) and (
                circle := [f for f in circular(self._book, given) if f not in given]
            ):
                self._found.circular += circle
                self._found.withheld.update(dict.fromkeys(circle, "a circular reference"))
            else:
                self._hand_over([f for f in self._book.formulas if f not in given])
            return self._ours()
        # formualizer lets any formula spill, and Excel only one that is marked for it.
        spilt = [f for f, r in ours.items() if not f.dynamic and (r.area != f.area or r.error == "#SPILL!")]
        self._hand_over(spilt)
        return self._ours() if spilt else ours

    def _hand_over(self, formulas: list[Formula]) -> None:
        for formula in formulas:
            if self._verdicts[formula].recent:
                self._found.withheld[formula] = "a recent function in a form that is not supported"
            else:
                self._office[formula] = formula.stored

    def _corrections(self, ours: Results) -> Results:
        """Where LibreOffice knows better. It is started only if something is in doubt."""
        not_for_it = {f: r for f, r in ours.items() if self._verdicts[f].recent or self._verdicts[f].volatile}
        doubted = [f for f, result in ours.items() if f not in not_for_it and self._doubted(f, result)]
        if not (doubted or self._office) or not libreoffice.program():
            return {}
        if (given := self._kept() | not_for_it) != self._asked_with:
            self._asked_with = given
            try:
                self._theirs = by_office(self._book, given)
            except DeskhandError:  # Then it is as if it were not installed, and a note says what is left.
                self._theirs = {}
        answers = [(f, self._theirs[f]) for f in (*self._office, *doubted) if f in self._theirs]
        return {f: theirs for f, theirs in answers if self._better(f, theirs, ours.get(f))}

    def _doubted(self, formula: Formula, result: Result) -> bool:
        if formula.stored:
            return not result.same(formula.stored)
        return bool(result.error) or self._verdicts[formula].trust == Trust.CONFIRM

    def _better(self, formula: Formula, theirs: Result, ours: Result | None) -> bool:
        if ours is None:
            return not _lacking(formula, theirs) and not theirs.same(self._office[formula])
        # To LibreOffice, TRUE is the number 1.
        alike = [value and value.text for value in theirs.values] == [
            value and value.text for value in ours.values
        ]
        return not (theirs.error or alike or theirs.same(ours))

    def _settle(self, results: Results) -> None:
        found, book = self._found, self._book
        for formula in book.formulas:
            if formula not in self._pinned and not self._believed(formula, results.get(formula)):
                found.withheld.setdefault(
                    formula, self._verdicts[formula].why or "a feature of this workbook"
                )
        # What is computed from a stored value is as good as that value.
        unknown = downstream(
            book, (f for f in found.withheld if not f.stored or results.get(f, f.stored) != f.stored)
        )
        for formula in book.formulas:
            fresh = None if formula in unknown or formula in found.withheld else results.get(formula)
            if fresh and formula.stored and _both_fail(fresh, formula.stored):
                fresh = None
            if result := fresh or formula.stored:
                found.results[formula] = result
        if kept := {formula for formula in found.withheld if formula.stored}:
            changed = (f for f, result in found.results.items() if f.stored and not result.same(f.stored))
            for stale in downstream(book, kept & downstream(book, changed)):
                found.results.pop(stale, None)

    def _believed(self, formula: Formula, result: Result | None) -> bool:
        theirs = self._theirs.get(formula)
        if formula in self._office:
            return theirs is not None and not _lacking(formula, theirs)
        if result is None:
            return False
        if not result.error or result.error in _OF_THE_DATA or result.error in formula.text:
            return True
        return bool(theirs and theirs.error) or self._verdicts[formula].trust == Trust.ENGINE


def _both_fail(fresh: Result, stored: Result) -> bool:
    """The engines often choose another error than Excel does, so the stored one stays."""
    return fresh.area.single and stored.area.single and bool(fresh.error and stored.error)


def _lacking(formula: Formula, theirs: Result) -> bool:
    """LibreOffice gives these errors also for what it does not support, and its own codes for Excel's."""
    if not formula.stored:
        return theirs.error == "#NAME?"
    return theirs.error in ("#NAME?", "#VALUE!") or bool(theirs.error and formula.stored.error)
