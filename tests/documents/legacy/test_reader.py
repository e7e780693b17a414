import io

import docx
import olefile
import pptx
import pytest

from deskhand.core.errors import DeskhandError
from deskhand.documents import libreoffice
from deskhand.documents.document import Document, Wanted
from deskhand.documents.legacy.inspector import inspect
from deskhand.documents.read import passages, read

SPREADSHEET = """<?xml version="1.0" encoding="UTF-8"?><?mso-application progid="Excel.Sheet"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"
xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet"><Worksheet ss:Name="销售"><Table><Row>
<Cell ss:Index="2"><Data ss:Type="String">00123</Data></Cell></Row></Table></Worksheet></Workbook>"""


@pytest.fixture(scope="module")
def doc():
    document = docx.Document()
    document.add_paragraph("核对发票 for {{customer}}")
    document.save(file := io.BytesIO())
    return libreoffice.converted(Document("a.docx", file), "doc").file.read()


def shown(name, data, part=None):
    return read(Document(name, io.BytesIO(data)), Wanted(2000, part), parsers=True).text


def test_an_old_document_is_read_under_the_name_that_wps_gives_it_and_says_how(doc):
    text = shown("a.wps", doc)

    assert "核对发票 for {{customer}}" in text
    assert "as LibreOffice converts it" in text


def test_an_old_presentation_keeps_its_slide_numbers():
    deck = pptx.Presentation()
    for title in ("First", "第二"):
        deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = title
    deck.save(file := io.BytesIO())

    text = shown("a.ppt", libreoffice.converted(Document("a.pptx", file), "ppt").file.read(), "2")

    assert "第二" in text
    assert "First" not in text


def test_an_xml_workbook_named_xls_has_cell_addresses():
    found = passages(Document("a.xls", io.BytesIO(SPREADSHEET.encode())), parsers=True)

    assert ("销售!B1", "00123") in list(found)


def test_a_locked_document_is_named_as_such(doc):
    with olefile.OleFileIO(file := io.BytesIO(doc), write_mode=True) as storage:
        stream = bytearray(storage.openstream("WordDocument").read())
        stream[11] |= 1
        storage.write_stream("WordDocument", bytes(stream))

    with pytest.raises(DeskhandError, match="password-protected"):
        shown("a.doc", file.getvalue())


def test_an_old_document_gets_the_checks_of_a_new_one(doc):
    assert "{{customer}}" in str(inspect(Document("a.doc", io.BytesIO(doc))).flaws)


def test_without_libreoffice_the_check_says_that_it_did_not_look(doc, monkeypatch):
    monkeypatch.setattr(libreoffice, "PLACES", {})

    found = inspect(Document("a.doc", io.BytesIO(doc)))

    assert found.checked == ()
    assert "not checked: that needs LibreOffice" in found.notes[0]
