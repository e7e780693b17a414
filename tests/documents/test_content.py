import io
import struct
import zipfile

import docx
import pytest

from deskhand.core.errors import DeskhandError
from deskhand.documents.content import ParserNeeded, identify
from deskhand.documents.document import Document, Wanted
from deskhand.documents.edit import replace
from deskhand.documents.read import passages, read
from tests.documents.packing import compound, workbook, zipped
from tests.documents.reading import body, page
from tests.public import public_file

XML_WORKBOOK = b'<?xml version="1.0"?>\n<?mso-application progid="Excel.Sheet"?>\n<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"/>'  # noqa: E501


def no_bytes(value):
    return value if isinstance(value, str) else ""


def stating(size: int) -> bytes:
    data = bytearray(zipped({"word/document.xml": "x"}))
    struct.pack_into("<I", data, data.index(b"PK\x01\x02") + 24, size)
    return bytes(data)


@pytest.mark.parametrize(
    ("name", "data", "family", "modern"),
    [
        ("a.xlsx", zipped({"word/document.xml": ""}), "word", ""),
        ("download", zipped({"ppt/presentation.xml": ""}), "slides", ""),
        ("a.et", zipped({"XL\\workbook.xml": ""}), "workbooks", ""),
        ("a.et", compound({"Workbook": b"x"}), "workbooks", ""),
        ("a.et", compound({"Other": b"x"}), "legacy", "xlsx"),
        ("a.xls", compound({"WordDocument": bytes(20), "ObjectPool": {"Workbook": b"x"}}), "legacy", "docx"),
        ("a.zip", zipped({"mimetype": "application/vnd.oasis.opendocument.presentation"}), "legacy", "pptx"),
        ("a.docx", zipped({"folder/word/document.xml": ""}), "archives", ""),
        ("a.doc", b"{\\rtf1 Hello}", "legacy", "docx"),
        ("a.xls", XML_WORKBOOK, "legacy", "xlsx"),
        ("a.xml", XML_WORKBOOK, "legacy", "xlsx"),
        ("a.xls", "<TABLE border=1>".encode("utf-16"), "web", ""),
        ("a.csv", b"<!-- made by a report -->\n<html><table>", "web", ""),
        ("a.doc", b"MIME-Version: 1.0\nContent-Type: multipart/related; boundary=x\n", "mail", ""),
        ("a.msg", b"From: a@example.com\nSubject: Hi\n\nHello", "mail", ""),
    ],
    ids=no_bytes,
)
def test_the_content_decides_the_format(name, data, family, modern):
    kind = identify(name, io.BytesIO(data), (), parsers=True)

    assert (kind.family, kind.modern) == (family, modern)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("view.jinja", "<html><p>a</p>\n"),
        ("a.xml", "<table><tr/></table>\n"),
        ("a.txt", "From: a\nDate: b\n"),
    ],
)
def test_text_that_only_looks_like_a_format_stays_text(name, text):
    assert body(page(text.encode(), name)) == text


def test_a_word_document_named_as_a_workbook_is_read_with_a_remark():
    document, out = docx.Document(), io.BytesIO()
    document.add_paragraph("第三季度总结")
    document.save(out)

    text = page(out.getvalue(), "a.xlsx").text

    assert text.startswith("[Despite its name, a.xlsx is a Word document and not an Excel workbook.]")
    assert "第三季度总结" in text


@pytest.mark.parametrize("name", ["a.et", "a.xls", "a.csv"])
def test_a_workbook_under_another_name_is_read_as_one(name):
    text = page(workbook(Sales=[["region", "total"], ["华东", 12]]), name).text

    assert f"Despite its name, {name} is an Excel workbook" in text
    assert "华东" in text


def test_an_export_that_is_html_is_read_as_its_table():
    html = '<meta charset="gb2312"><table><tr><td>姓名<td>卡号<tr><td>朱镕<td>00123</table>'

    assert body(page(html.encode("gbk"), "a.xls")).splitlines() == [
        "[Despite its name, a.xls is an HTML page and not an Excel 97-2003 workbook.]",
        "| 姓名 | 卡号 |",
        "| 朱镕 | 00123 |",
    ]


def test_an_export_that_is_delimited_text_gets_the_note_of_a_table():
    assert "2 rows of 2 columns" in page(b"name\ttotal\nAnn\t1\nBo\t2\n", "a.xls").text


@pytest.mark.parametrize(
    ("name", "data", "said"),
    [
        ("a.docx", compound({"EncryptedPackage": b"x", "EncryptionInfo": b"x"}), "password-protected"),
        ("a.doc", compound({"WordDocument": bytes(11) + b"\x01"}), "password-protected"),
        ("a.docx", zipped({"word/document.xml": "x"}, locked="word/document.xml"), "password-protected"),
        (
            "a.ods",
            zipped({"mimetype": "opendocument.spreadsheet", "META-INF/manifest.xml": "<m:encryption-data/>"}),
            "password-protected",
        ),
        ("a.doc", compound({"\tDRMContent": b"x"}), "rights management"),
        ("a.xlsx", b"", "empty .0 bytes"),
        ("a.xlsx", zipped({}), "empty zip container"),
        ("a.xlsx", zipped({"xl/workbook.xml": "x"})[:-30], "cut off.*list of parts at its end is missing"),
        ("a.xls", compound({"Workbook": b"x" * 2000})[:-1024], "cut off"),
        ("a.xls", compound({"Workbook": b"x"})[:100], "cut off"),
        ("Thumbs.db", compound({"Catalog": b"x"}), "holds no Office document"),
        ("in/~$报告.xlsx", b"\x03Ann".ljust(165), "owner file.*ends in 报告.xlsx"),
        ("a.docx", stating(3 << 30), "3,221 MB, past the limit of 2 GiB"),
    ],
    ids=no_bytes,
)
def test_a_container_that_cannot_be_opened_is_refused_for_its_cause(name, data, said):
    with pytest.raises(DeskhandError, match=said):
        page(data, name)


def test_too_many_parts_are_refused():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("a", "")
        archive.filelist *= 100_001

    with pytest.raises(DeskhandError, match="100,001 parts, past the limit of 100,000"):
        page(out.getvalue(), "a.zip")


def test_a_workbook_that_excel_locked_is_named_as_such(cli):
    assert (
        "is password-protected" in cli("read", public_file("calamine/pass_protected.xlsx"), status=1).stderr
    )


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.zip", b"PK\x03\x04"),
        ("a.html", b"<p>a"),
        ("a.eml", b"To: a"),
        ("old.xlsx", compound({"Workbook": b"x"})),
        ("download", compound({"Workbook": b"x"})),
    ],
    ids=no_bytes,
)
def test_no_parser_runs_unless_it_is_allowed(name, data):
    with pytest.raises(ParserNeeded):
        read(Document(name, io.BytesIO(data)), Wanted(1000))
    with pytest.raises(ParserNeeded):
        list(passages(Document(name, io.BytesIO(data))))


def test_plain_text_has_passages_without_a_parser():
    assert list(passages(Document("a.txt", io.BytesIO(b"a\r\nb")))) == [("line 1", "a"), ("line 2", "b")]


def test_a_part_of_a_file_without_parts_is_refused():
    with pytest.raises(DeskhandError, match="no parts at all"):
        page(b"a,b\n", "a.csv", part="Sheet1")


@pytest.mark.parametrize(("label", "codec", "word"), [("KOI8-R", "koi8-r", "Счёт"), ("GB2312", "gbk", "镕")])
def test_xml_is_read_and_edited_in_the_encoding_that_it_declares(label, codec, word):
    text = f'<?xml version="1.0" encoding="{label}"?>\n<a>{word} 1</a>\n'

    shown = page(text.encode(codec), "a.xml")

    assert body(shown) == text
    assert f"Encoding: {codec}, as the file declares." in shown.text
    assert replace("a.xml", text.encode(codec), f"{word} 1", word, ()) == text.replace(" 1<", "<").encode(
        codec
    )


@pytest.mark.parametrize("label", ["gb2312", "iso-8859-1", "utf-16", "no-such", "base64"])
def test_a_declaration_left_over_from_before_a_conversion_is_not_believed(label):
    text = f'<?xml version="1.0" encoding="{label}"?><a>合同金额</a>'

    assert body(page(text.encode(), "a.xml")) == text


@pytest.mark.parametrize("name", ["a.xml", "a.xhtml"])
def test_entities_are_not_expanded(name):
    assert "&e;" in page(b'<!DOCTYPE p [<!ENTITY e "more">]><p>&e;</p>', name).text
