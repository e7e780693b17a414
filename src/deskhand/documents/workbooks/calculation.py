"""Computing a workbook's formulas."""

from deskhand.documents.document import Document


def calculated(document: Document) -> bytes | None:
    """The file with the value of each formula stored, and all else as it is. None if nothing would change."""
    return None
