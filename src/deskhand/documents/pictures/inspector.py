"""Whether an image file is fit to hand over."""

from deskhand.documents.document import Document
from deskhand.documents.findings import Inspection
from deskhand.documents.images import describe


def inspect(document: Document) -> Inspection:
    return Inspection(describe(document.name, document.file))
