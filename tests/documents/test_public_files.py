"""Every public file reads, with the words that another library finds in it, or is refused for its cause."""

import io
import re
import unicodedata

import docx
import pptx
import pypdf
import pytest
from python_calamine import CalamineWorkbook, SheetTypeEnum

from deskhand.core.errors import DeskhandError
from deskhand.core.tokens import estimate
from deskhand.documents.document import Document, Wanted
from deskhand.documents.read import passages, read
from tests.public import DATA

TOKENS = 4000
REFUSED = {"pass_protected.xlsx": "is password-protected"}
# OCR of this scan has a test of its own.
UNREAD = {"MEDRPT-2024-PAT-3847_medical_report_scan.pdf": "Unread: pages 1-3."}
DISTINCT = {path.read_bytes(): path for path in sorted(DATA.rglob("*")) if path.is_file()}


def theirs(path):
    match path.suffix:
        case ".xlsx" | ".xlsm" | ".xlsb" | ".xls" | ".ods":
            book = CalamineWorkbook.from_path(path)
            names = [each.name for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
            rows = (row for name in names for row in book.get_sheet_by_name(name).to_python())
            return [cell for row in rows for cell in row if isinstance(cell, str)]
        case ".docx":
            return [paragraph.text for paragraph in docx.Document(path).paragraphs]
        case ".pptx":
            shapes = (shape for slide in pptx.Presentation(path).slides for shape in slide.shapes)
            return [shape.text_frame.text for shape in shapes if shape.has_text_frame]
        case ".pdf":
            # pypdf runs the last word of one cell into the first of another.
            return re.split("(?<=[a-z])(?=[A-Z])", pypdf.PdfReader(path).pages[0].extract_text())
        case ".msg":
            return ["Test Email Message", "This is the body of the test email message"]
    return [path.read_text("cp932" if path.name == "test_mskanji.csv" else "utf-8")]


def words(texts):
    return re.findall(r"\w+", unicodedata.normalize("NFKC", " ".join(texts)))


@pytest.mark.parametrize("path", DISTINCT.values(), ids=lambda path: path.relative_to(DATA).as_posix())
def test_a_public_file_is_read_with_all_its_words_or_refused_for_its_cause(path):
    document = Document(path.name, io.BytesIO(path.read_bytes()), ocr=False)
    if path.name in REFUSED:
        with pytest.raises(DeskhandError, match=REFUSED[path.name]):
            read(document, Wanted(TOKENS), parsers=True)
        return

    shown = read(document, Wanted(TOKENS), parsers=True).text

    assert 0 < estimate(shown) <= TOKENS
    if path.name in UNREAD:
        assert UNREAD[path.name] in shown
        return
    ours = "".join(words(passage.text for passage in passages(document, parsers=True)))
    assert [word for word in words(theirs(path)) if word not in ours] == []
