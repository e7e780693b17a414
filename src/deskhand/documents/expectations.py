"""Whether a file is as a stated check expects."""

from deskhand.core.checks import FileCheck
from deskhand.documents.document import Document
from deskhand.documents.findings import Finding


def test(document: Document, check: FileCheck, *, parsers: bool) -> Finding:
    raise NotImplementedError
