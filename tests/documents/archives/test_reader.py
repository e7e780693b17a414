import io
import json
import re
import struct
import unicodedata
import zipfile
import zlib

import pytest

from deskhand.core.errors import DeskhandError
from deskhand.core.tokens import estimate
from deskhand.documents import parts
from deskhand.documents.archives.inspector import inspect
from deskhand.documents.document import Document
from deskhand.documents.read import passages
from tests.documents.packing import workbook, zipped
from tests.documents.reading import body, page


def opened(data: bytes) -> Document:
    return Document("a.zip", io.BytesIO(data))


def nested(depth: int) -> bytes:
    return zipped({"z.zip": nested(depth - 1)}) if depth > 1 else zipped({"a.txt": "core"})


def test_the_listing_has_sizes_and_dates():
    assert body(page(zipped({"in/": "", "in/a.txt": "x" * 1200}), "a.zip")).splitlines() == [
        "[Zip archive: 1 file, 1,200 bytes.]",
        "in/",
        "in/a.txt  (1,200 bytes, 2026-03-04 05:06)",
    ]


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("报告.txt", "gbk"),
        ("发票/一月.txt", "gbk"),
        ("診斷.txt", "gbk"),
        ("乗車券.txt", "gbk"),
        ("报告.txt", "utf-8"),
        ("見積書.txt", "cp932"),
        ("Résumé.txt", "cp850"),
    ],
)
def test_names_without_a_flag_are_read_as_they_were_written(name, codec):
    data = zipped({name: "found"}, names_in=codec)

    assert f"\n{name}  (5 bytes" in page(data, "a.zip").text
    assert (f"in {codec}, a guess" in page(data, "a.zip").text) == (codec != "utf-8")
    assert "\nfound\n" in page(data, "a.zip", part=name).text


def test_the_encodings_setting_decides_the_names():
    assert "會議.txt" in page(zipped({"會議.txt": ""}, names_in="big5"), "a.zip", encodings=["big5"]).text


def test_a_unicode_path_field_outranks_the_name():
    info, out, name = zipfile.ZipInfo("__.txt"), io.BytesIO(), "견적.txt".encode()
    info.extra = struct.pack("<HHBI", 0x7075, 5 + len(name), 1, zlib.crc32(b"__.txt")) + name
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr(info, "")

    assert "견적.txt" in page(out.getvalue(), "a.zip").text


def test_an_archive_from_a_mac_is_shown_as_finder_shows_it():
    name = unicodedata.normalize("NFD", "é.txt")
    data = zipped({name: "found", f"__MACOSX/._{name}": b"\0\5"}, names_in="utf-8")

    assert body(page(data, "a.zip")).splitlines()[1:] == ["é.txt  (5 bytes, 2026-03-04 05:06)"]
    assert "\nfound\n" in page(data, "a.zip", part=name).text


def test_two_members_of_one_name_can_both_be_read():
    data = zipped({"a.txt": "first", "b.txt": "second"}).replace(b"b.txt", b"a.txt")

    assert "\nsecond\n" in page(data, "a.zip", part="a (2).txt").text


def test_a_folder_is_listed_alone():
    shown = page(zipped({"in/a.txt": "", "inner/b.txt": ""}), "a.zip", part="in").text

    assert "in/a.txt" in shown
    assert "b.txt" not in shown


@pytest.mark.parametrize("start", ["old.zip/in/a.txt", "old.zip/a.html/source", "old.zip/a.xlsx/Two"])
def test_footers_lead_to_the_end_of_a_nested_part(start):
    rows = [f"row{number}x" for number in range(400)]
    book = workbook(One=[["other"]], Two=[[row] for row in rows])
    data = zipped(
        {"old.zip": zipped({"in/a.txt": "\n".join(rows), "a.html": "\n".join(rows), "a.xlsx": book})}
    )
    part, offset, found = start, 1, []

    while True:
        text = page(data, "a.zip", part=part, offset=offset, tokens=700).text
        assert estimate(text) <= 700
        found += re.findall(r"row\d+x", text)
        if not (onward := re.search(r'part=("[^"]+"),? (?:and )?offset=(\d+)', text.rpartition("\n")[2])):
            break
        part, offset = json.loads(onward[1]), int(onward[2])

    assert offset > 1
    assert set(found) == set(rows)


def test_a_wrong_part_gets_the_near_matches():
    with pytest.raises(DeskhandError, match=r"Nearest: '2026/报告\.txt'\.$"):
        page(zipped({"2026/报告.txt": "", "other.csv": ""}), "a.zip", part="报告.txt")


def test_an_encrypted_member_is_named_as_such():
    data = zipped({"pay.csv": "a"}, locked="pay.csv")

    assert "it is encrypted with a password" in page(data, "a.zip").text
    with pytest.raises(DeskhandError, match=r"a\.zip/pay\.csv is encrypted"):
        page(data, "a.zip", part="pay.csv")


def test_a_search_goes_on_past_what_it_cannot_read_and_then_names_that():
    inner = zipped({"b.txt": "one\n发票"})
    data = zipped({"pay.csv": "a", "run.exe": bytes(99), "old.zip": inner}, locked="pay.csv")
    found = []

    with pytest.raises(DeskhandError, match=r"^a\.zip/pay\.csv is encrypted[^/]*$"):
        for passage in passages(opened(data), parsers=True):
            found.append(passage)

    assert ('part "old.zip/b.txt", line 2', "发票") in found


def test_nesting_has_one_limit_for_reading_and_searching():
    assert "\ncore\n" in page(nested(5), "a.zip", part="z.zip/" * 4 + "a.txt").text
    assert list(passages(opened(nested(5)), parsers=True))[-1].text == "core"
    with pytest.raises(DeskhandError, match="more than 5 archives or messages deep"):
        page(nested(6), "a.zip", part="z.zip/" * 5 + "a.txt")
    with pytest.raises(DeskhandError, match="more than 5 archives or messages deep"):
        list(passages(opened(nested(6)), parsers=True))


def test_a_search_unpacks_only_so_much_over_all_levels(monkeypatch):
    monkeypatch.setattr(parts, "MOST_SEARCHED", 150_000)
    inner = zipped({"a.txt": "x" * 100_000})

    with pytest.raises(DeskhandError, match=r"2\.zip/a\.txt: One search unpacks at most"):
        list(passages(opened(zipped({"1.zip": inner, "2.zip": inner})), parsers=True))


def test_a_damaged_member_is_refused_and_fails_the_inspection():
    data = bytearray(zipped({"a.txt": "sound", "b.txt": "other"}))
    data[data.rindex(b"PK\x01\x02") + 16] ^= 1

    with pytest.raises(DeskhandError, match=r"b\.txt.*damaged"):
        page(bytes(data), "a.zip", part="b.txt")
    assert [str(flaw) for flaw in inspect(opened(bytes(data))).flaws] == ["b.txt: It is damaged."]


def test_an_archive_of_folders_alone_is_empty():
    assert "empty" in inspect(opened(zipped({"in/": ""}))).flaws[0].what


def test_the_inspection_says_what_it_could_not_check():
    found = inspect(opened(zipped({"a.txt": "a", "b.txt": "b"}, locked="b.txt")))

    assert (found.flaws, found.notes) == ((), ("Not checked: b.txt is encrypted with a password.",))


def test_a_search_passes_over_the_owner_files_that_were_packed_along():
    found = passages(opened(zipped({"in/~$a.docx": "\x03Ann"})), parsers=True)

    assert list(found) == [("line 1", "in/~$a.docx")]
