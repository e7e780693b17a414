import io
import json
import zipfile

import pytest
from PIL import Image

from deskhand.documents.check import inspect
from deskhand.documents.content import ParserNeeded
from deskhand.documents.document import Document
from deskhand.documents.findings import Finding, judge


def finding(name: str, data: bytes) -> Finding:
    return judge(inspect(Document(name, io.BytesIO(data)), parsers=True))


def zipped() -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr(zipfile.ZipInfo("xl/workbook.xml"), "<workbook/>")
    return out.getvalue()


def png() -> bytes:
    out = io.BytesIO()
    Image.linear_gradient("L").save(out, "PNG")
    return out.getvalue()


def point(*position: object) -> bytes:
    feature = {"type": "Feature", "geometry": {"type": "Point", "coordinates": position}}
    return json.dumps({"type": "FeatureCollection", "features": [feature]}).encode()


def no_bytes(value: object) -> str | None:
    return "" if isinstance(value, bytes) else None


@pytest.mark.parametrize(
    ("name", "data", "note"),
    [
        (
            "a.csv",
            b"region,total\nN,1\nS,2\nE,3\nW,4\n",
            "CSV, 4 rows of 2 columns; checked: quoting, row lengths",
        ),
        ("a.csv", b"Totals\n\na;b\n1;2\n3;4\n", "CSV, 2 rows of 2 columns; checked: quoting, row lengths"),
        (
            "a.csv",
            b'a,b\n1,"' + b"x" * 200_000 + b'"\n',
            "CSV, 1 row of 2 columns; checked: quoting, row lengths",
        ),
        (
            "a.tsv",
            "a\tb\n1\t2\n".encode("utf-16"),
            "TSV, 1 row of 2 columns, in utf-16; checked: quoting, row lengths",
        ),
        ("a.md", b"# Title\n\nText", "text, 3 lines; checked: placeholders"),
        ("a.md", b"TODO: ${HOME} `{{a}}`\n```\n{{b}}\n```", "text, 4 lines; checked: placeholders"),
        ("a.py", b"x = '{{name}}'", "text, 1 line"),
        ("a.geojson", point(116.4, 39.9), "GeoJSON, 1 feature; checked: syntax, coordinates"),
        ("a.eml", b"From: a@example.com\nSubject: Hi\n\nText", "a mail message; checked: only that it opens"),
        ("a.json", b'{"a": [1]}', "JSON; checked: syntax"),
        ("a.toml", b"a = 1", "TOML; checked: syntax"),
        (
            "a.xml",
            '<?xml version="1.0" encoding="GBK"?><a>请把发票寄给财务部。</a>'.encode("gbk"),
            "XML, in gbk; checked: syntax",
        ),
        ("a.png", png(), "PNG image, 256x256 pixels; checked: decodes, not blank"),
        ("a.bin", bytes(9), "binary data, 9 bytes; checked: only that it exists and is not empty"),
    ],
    ids=no_bytes,
)
def test_a_sound_file_says_what_was_checked(name, data, note):
    assert finding(name, data) == Finding(True, note)


@pytest.mark.parametrize(
    ("name", "data", "said"),
    [
        ("a.xlsx", b"", "empty"),
        ("a.txt", b"\xef\xbb\xbf \r\n\t", "blank"),
        ("a.csv", b",,\n,,\n", "only empty cells"),
        ("a.csv", b'a,b\n1,2\n3,"open\n5,6\n', "Broken quoting at line 3"),
        ("a.csv", b'"a,b\n1,2\n', "Broken quoting at line 1"),
        ("a.csv", b"region,total\nNorth,1,240.00\nSouth,2,100.00\n", "header's 2 at lines 2, 3"),
        ("a.csv", b"name,city\nAnn,Paris,France\nBo,Rome,Italy\n", "header's 2 at lines 2, 3"),
        ("a.csv", zipped(), "promises text, but it is an Excel workbook"),
        ("a.json", b'{"a": 1,\n}', "not valid JSON"),
        ("a.json", b"[NaN]", "NaN"),
        ("a.json", b"[" * 100_000, "not valid JSON"),
        ("a.md", b"Hello\nDear {{name}}", "line 2: the placeholder '{{name}}'"),
        ("a.txt", "甲方：【待填写】".encode(), "line 1: the placeholder"),
        ("a.geojson", point(39.9, 116.4), "feature 1: latitude and longitude are the wrong way round"),
        ("a.json", point(12957588, 4851421), "EPSG:4326"),
        ("a.geojson", point("116", "39"), "not pairs of numbers"),
        ("a.geojson", b"[]", "not GeoJSON"),
        ("a.docx", zipped(), "promises a Word document, but it is an Excel workbook"),
        ("a.xls", b"<html><table><tr><td>1", "but it is an HTML page"),
        ("a.toml", b"a = ", "not valid TOML"),
        ("a.svg", b"<svg>\n<g></svg>", "line 2"),
        ("a.png", png()[:200], "damaged"),
        ("a.jpg", png(), "promises a JPEG image, but it is a PNG image"),
        ("a.xlsx", b"a,b\n1,2\n", "promises an Excel workbook, but it is plain text"),
        ("a.xlsx", zipped()[:60], "damaged or cut off"),
        ("a.xlsx", zipped(), "damaged"),
    ],
    ids=no_bytes,
)
def test_a_faulty_file_names_its_fault(name, data, said):
    result = finding(name, data)

    assert not result.ok
    assert said in result.note


@pytest.mark.parametrize(
    ("name", "data"), [("a.png", png()), ("a.json", b"1"), ("a.html", b"<p>a")], ids=no_bytes
)
def test_only_text_and_tables_are_checked_without_parsers(name, data):
    with pytest.raises(ParserNeeded):
        inspect(Document(name, io.BytesIO(data)))
