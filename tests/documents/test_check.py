import io
import zipfile

import pytest
from PIL import Image

from deskhand.documents.check import Finding, check


def finding(name: str, data: bytes) -> Finding:
    return check(name, io.BytesIO(data), (), parsers=True)


def zipped() -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr(zipfile.ZipInfo("xl/workbook.xml"), "<workbook/>")
    return out.getvalue()


def png() -> bytes:
    out = io.BytesIO()
    Image.linear_gradient("L").save(out, "PNG")
    return out.getvalue()


def no_bytes(value: object) -> str | None:
    return "" if isinstance(value, bytes) else None


@pytest.mark.parametrize(
    ("name", "data", "note"),
    [
        ("a.csv", b"region,total\nN,1\nS,2\nE,3\nW,4\n", "CSV, 4 rows of 2 columns"),
        ("a.csv", b"Totals\n\na;b\n1;2\n3;4\n", "CSV, 2 rows of 2 columns"),
        ("a.csv", b'a,b\n1,"' + b"x" * 200_000 + b'"\n', "CSV, 1 row of 2 columns"),
        ("a.tsv", "a\tb\n1\t2\n".encode("utf-16"), "TSV, 1 row of 2 columns, in utf-16"),
        ("a.md", b"# Title\n\nText", "text, 3 lines"),
        ("a.json", b'{"a": [1]}', "JSON, parsed without errors"),
        ("a.toml", b"a = 1", "TOML, parsed without errors"),
        (
            "a.xml",
            '<?xml version="1.0" encoding="GBK"?><a>请把发票寄给财务部。</a>'.encode("gbk"),
            "XML, parsed without errors, in gbk",
        ),
        ("a.png", png(), "PNG image, 256x256 pixels"),
        ("a.xlsx", zipped(), "an Excel workbook; only its zip container (1 part) was checked"),
        ("a.pdf", b"%PDF-1.4", "a PDF document, 8 bytes; checked only that it exists and is not empty"),
        ("a.bin", bytes(9), "binary data, 9 bytes; checked only that it exists and is not empty"),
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
        ("a.csv", zipped(), "promises text, but it is a zip archive"),
        ("a.json", b'{"a": 1,\n}', "not valid JSON"),
        ("a.json", b"[NaN]", "NaN"),
        ("a.json", b"[" * 100_000, "not valid JSON"),
        ("a.toml", b"a = ", "not valid TOML"),
        ("a.svg", b"<svg>\n<g></svg>", "line 2"),
        ("a.png", png()[:200], "damaged"),
        ("a.jpg", png(), "promises a JPEG image, but it is a PNG image"),
        ("a.xlsx", b"a,b\n1,2\n", "promises an Excel workbook, but it is plain text"),
        ("a.xlsx", zipped()[:60], "zip container cannot be read"),
        ("a.xlsx", zipped().replace(b"<workbook", b"<workbooc"), "xl/workbook.xml is damaged"),
    ],
    ids=no_bytes,
)
def test_a_faulty_file_names_its_fault(name, data, said):
    result = finding(name, data)

    assert not result.ok
    assert said in result.note
