"""Computing a workbook's formulas."""

from collections import defaultdict

from deskhand.documents.document import Document
from deskhand.documents.workbooks.formulas.book import Book, Edits, Formula, Result, is_xlsx
from deskhand.documents.workbooks.formulas.cells import Edit
from deskhand.documents.workbooks.formulas.references import Spot, spots
from deskhand.documents.workbooks.formulas.trust import verdicts
from deskhand.documents.workbooks.formulas.values import computed


def calculated(document: Document) -> bytes | None:
    """The file with the value of each formula stored, and all else as it is. None if nothing would change."""
    if not is_xlsx(document) or not (book := Book(document)).formulas:
        return None
    results = computed(book, verdicts(book)).results
    edits: Edits = defaultdict(dict)
    for formula in book.formulas:
        if _differs(formula, results.get(formula)):
            edits[formula.sheet].update(_edits(formula, results.get(formula)))
    return book.saved(edits) if edits else None


def _differs(formula: Formula, result: Result | None) -> bool:
    stored = formula.stored or formula.zeros
    return not result.same(stored) if result else stored is not None


def _edits(formula: Formula, result: Result | None) -> dict[Spot, Edit]:
    edits = dict.fromkeys(spots(formula.area), Edit(None))
    if result:
        edits.update(zip(spots(result.area), map(Edit, result.values), strict=True))
    if result and result.area != formula.area:
        grown = {**formula.attributes, "ref": str(result.area)}
        edits[formula.spot] = Edit(result.values[0], (grown, formula.text))
    return edits
