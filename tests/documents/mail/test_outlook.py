import struct

import compressed_rtf
import pytest

from deskhand.core.errors import DeskhandError
from tests.documents.packing import compound
from tests.documents.reading import body, page
from tests.public import public_file


def item(values: dict, header: int = 32, **children: dict) -> dict:
    """Keys are a property's number and type, as in a stream's name."""
    table, streams = bytes(header), {}
    for tag, value in values.items():
        if isinstance(value, int):
            table += struct.pack("<IIQ", int(tag, 16), 0, value)
        else:
            streams[f"__substg1.0_{tag}"] = value.encode("utf-16-le") if isinstance(value, str) else value
    storages = {f"__{key[:-1]}_version1.0_#0000000{key[-1]}": child for key, child in children.items()}
    return {"__properties_version1.0": table, **streams, **storages}


def lines(tree: dict, part: str | None = None) -> list[str]:
    return body(page(compound(tree), "a.msg", part=part)).splitlines()


def test_headers_recipients_and_an_html_body_are_read():
    tree = item(
        {
            "0C1A001F": "王芳",
            "0C1F001F": "/O=ORG/CN=WANG",
            "5D01001F": "w@example.com",
            "0037001F": "报价",
            "00390040": 134_170_020_000_000_000,
            "3FDE0003": 936,
            "10130102": "<h1>镕</h1>".encode("gbk"),
        },
        recip0=item({"3001001F": "Ann", "39FE001F": "a@example.com", "0C150003": 1}, 8),
        recip1=item({"3003001F": "b@example.com", "0C150003": 2}, 8),
    )

    assert lines(tree) == [
        "From: 王芳 <w@example.com>",
        "To: Ann <a@example.com>",
        "Cc: b@example.com",
        "Date: Tue, 03 Mar 2026 09:00:00 +0000",
        "Subject: 报价",
        "",
        "# 镕",
    ]


@pytest.mark.parametrize(("number", "text"), [(936, "报告"), (1251, "Счёт"), (950, "報告")])
def test_a_message_in_a_code_page_is_read_in_it(number, text):
    data = text.encode(f"cp{number}") + b"\0"

    assert lines(item({"3FFD0003": number, "0037001E": data, "1000001E": data})) == [
        f"Subject: {text}",
        "",
        text,
    ]


def test_a_body_that_is_only_compressed_rtf_is_read():
    link = rb'{\field{\*\fldinst{HYPERLINK "https://example.com"}}{\fldrslt{\ul %s}}}'
    rtf = rb"{\rtf1\ansi\ansicpg936 \'b1\'a8\'b8\'e6\u-10179?\u-8704?\par %s and %s}" % (
        link % b"a",
        link % b"b",
    )

    assert lines(item({"10090102": compressed_rtf.compress(rtf)})) == ["", "报告😀", "a and b"]


def test_an_attachment_of_an_attached_message_is_read():
    file = item({"3707001F": "表.txt", "37010102": b"found"}, 8)
    inner = item({"0037001F": "旧信", "1000001F": "正文"}, 24, attach0=file)
    tree = item({}, attach0=item({"3001001F": "旧信", "3701000D": inner}, 8))

    assert lines(tree, "旧信.eml")[1:] == ["Subject: 旧信", "Attachment: 表.txt  (5 bytes)", "", "正文"]
    assert lines(tree, "旧信.eml/表.txt")[1:] == ["found"]


def test_what_is_not_read_is_named():
    tree = item({"001A001F": "IPM.Appointment"}, attach0=item({"3707001F": "plan.xlsx"}, 8))

    text = page(compound(tree), "a.msg").text

    assert "'plan.xlsx' is a link" in text
    assert "IPM.Appointment, whose own fields are not shown" in text


def test_a_damaged_body_is_refused():
    with pytest.raises(DeskhandError, match="damaged"):
        lines(item({"10090102": compressed_rtf.compress(b"{\\rtf1 Hello}")[:-3]}))


def test_a_message_that_outlook_saved_is_read():
    text = page(public_file("markitdown/test_outlook_msg.msg").read_bytes(), "a.msg").text

    assert "To: test.recipient@example.com" in text
    assert "Subject: Test Email Message" in text
    assert "This is the body of the test email message" in text
