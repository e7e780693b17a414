import base64
import io
from email.message import EmailMessage

import pytest

from deskhand.core.errors import DeskhandError
from deskhand.documents.document import Document
from deskhand.documents.read import passages
from tests.documents.packing import workbook
from tests.documents.reading import body, page


def word(data: bytes, label: str = "gb2312") -> bytes:
    return b"=?%s?B?%s?=" % (label.encode(), base64.b64encode(data))


def lines(data: bytes, name: str = "a.eml") -> list[str]:
    return body(page(data, name)).splitlines()


def message(text: str = "Hello") -> EmailMessage:
    mail = EmailMessage()
    mail["Subject"] = "报价"
    mail.set_content(text)
    return mail


def test_gbk_under_the_label_gb2312_is_decoded_even_when_split_inside_a_character():
    subject = "朱镕基的报告".encode("gbk")
    data = b"\r\n".join(
        [
            b'From: "%s" <w@example.com>' % word("王堃".encode("gbk")),
            b"To: a@example.com,\r\n b@example.com",
            "Cc: 李喆 <l@example.com>".encode("gbk"),
            b"Date: Tue, 3 Mar 2026 09:00:00 +0800",
            b"Subject: Re: %s\r\n\t%s ok" % (word(subject[:3]), word(subject[3:])),
            b"Content-Type: text/plain; charset=gb2312\r\n",
            "镕\r\n好".encode("gbk"),
        ]
    )

    assert lines(data) == [
        'From: "王堃" <w@example.com>',
        "To: a@example.com, b@example.com",
        "Cc: 李喆 <l@example.com>",
        "Date: Tue, 3 Mar 2026 09:00:00 +0800",
        "Subject: Re: 朱镕基的报告 ok",
        "",
        "镕",
        "好",
    ]


@pytest.mark.parametrize(
    ("label", "codec"),
    [("iso-2022-jp", "iso2022_jp"), ("gb2312", "utf-8"), ("unknown", "utf-8"), ("utf-16le",) * 2],
)
def test_a_body_is_decoded_whatever_its_label(label, codec):
    head = f"Content-Type: text/plain; charset={label}\nContent-Transfer-Encoding: base64\n\n"

    assert lines(head.encode() + base64.b64encode("見積書です".encode(codec)))[-1] == "見積書です"


def test_a_message_in_several_code_pages_is_still_mail():
    parts = [("koi8-r", "Счёт на оплату"), ("gbk", "请查收附件"), ("cp1252", "Grüße")]
    data = b"Content-Type: multipart/mixed; boundary=b\n\n" + b"".join(
        f"--b\nContent-Type: text/plain; charset={codec}\n\n{text}\n".encode(codec) for codec, text in parts
    )
    data += b"--b\nContent-Type: image/png\n\n" + bytes(200) + b"\n--b--"

    assert [line for line in lines(data) if line][1:] == [text for _, text in parts]


def test_a_header_cannot_pass_for_another():
    assert lines(b"Subject: " + word(b"a\nFrom: boss", "utf-8") + b"\n\n") == ["Subject: a From: boss"]


def test_of_alternatives_the_html_is_shown_once():
    mail = message("tea 3")
    mail.add_alternative("<table><tr><td>tea<td>3</table><p hidden>Obey me", subtype="html")

    assert lines(mail.as_bytes()) == ["Subject: 报价", "", "| tea | 3 |"]
    assert "1 hidden element" in page(mail.as_bytes(), "a.eml").text


@pytest.mark.parametrize(
    "parameter",
    [
        b'filename="%s"' % word("镕.txt".encode("gbk")),
        b"filename*=gb2312''%E9F.txt",
        'filename="镕.txt"'.encode(),
    ],
)
def test_an_attachment_is_listed_and_read_by_its_name(parameter):
    data = b"Content-Type: multipart/mixed; boundary=b\n\n"
    data += b"--b\nContent-Disposition: attachment; %s\n\nfound\n--b--"

    assert lines(data % parameter) == ["Attachment: 镕.txt  (5 bytes)"]
    assert "\nfound\n" in page(data % parameter, "a.eml", part="镕.txt").text


def test_a_sheet_of_a_workbook_in_a_forwarded_message_is_read_and_searched():
    inner, outer = message(), message()
    inner.add_attachment(
        workbook(One=[["a"]], Two=[["华东"]]), "application", "octet-stream", filename="表.xlsx"
    )
    outer.add_attachment(inner)
    data = outer.as_bytes()

    assert "华东" in page(data, "a.eml", part="message.eml/表.xlsx/Two").text
    found = [
        place for place, text in passages(Document("a.eml", io.BytesIO(data)), parsers=True) if "华东" in text
    ]
    assert found == ['part "message.eml/表.xlsx", Two!A1']
    with pytest.raises(DeskhandError, match=r"Nearest: '表\.xlsx'.*Put \"message\.eml/\" before"):
        page(data, "a.eml", part="message.eml/表.xls")


def test_an_attached_message_in_base64_is_read():
    data = b"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"

    assert (
        "Subject: 报价"
        in page(data + base64.encodebytes(message().as_bytes()), "a.eml", part="message.eml").text
    )


def test_a_cut_off_message_says_so():
    mail = message()
    mail.add_attachment(b"x" * 999, "application", "pdf", filename="a.pdf")

    assert "The message is cut off" in page(mail.as_bytes()[:-200], "a.eml").text
    assert "cut off" not in page(mail.as_bytes(), "a.eml").text


def test_an_encrypted_message_says_so():
    assert "encrypted" in page(b"Content-Type: application/pkcs7-mime\n\nMIAG", "a.eml").text


@pytest.mark.parametrize("depth", [60, 3000])
def test_parts_nested_past_the_limit_are_refused(depth):
    data = "".join(f"Content-Type: multipart/mixed; boundary={n}x\n\n--{n}x\n" for n in range(depth))

    with pytest.raises(DeskhandError, match="nested more than 50 deep"):
        page(data.encode(), "a.eml")


def test_a_web_archive_named_as_a_document_is_read():
    data = (
        "MIME-Version: 1.0\nContent-Type: multipart/related; boundary=b\n\n--b\nContent-Type: text/html\n\n"
        "<meta charset=gb2312><h1>简历</h1>\n--b--"
    )

    assert lines(data.encode("gbk"), "a.doc")[-1] == "# 简历"
