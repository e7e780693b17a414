import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.core.errors import DeskhandError
from deskhand.documents.edit import LARGEST, diff, replace, rewrite

LETTER = "请在周五之前把发票寄给财务部。\r\n谢谢！\r\n"


def refusal(data: bytes, old: str, new: str = "new") -> str:
    with pytest.raises(DeskhandError) as raised:
        replace("a.txt", data, old, new, ())
    return str(raised.value)


@pytest.mark.parametrize(
    ("data", "old", "new", "expected"),
    [
        (b"\xef\xbb\xbfa\r\nb\r\n", "b", "c", b"\xef\xbb\xbfa\r\nc\r\n"),
        (b"a\r\nb\r\n", "a\nb", "x\ny\nz", b"x\r\ny\r\nz\r\n"),
        (b"a\r\nb\r\n", "a\r\nb", "x\r\ny", b"x\r\ny\r\n"),
        (b"a\r\nb", "b", "b\nc", b"a\r\nb\r\nc"),
        (b"a\rb\r", "a\n", "", b"b\r"),
        (b"a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "A\nb\nc\nD", b"A\r\nb\nc\r\nD\n"),
        (b"a", "a", "a\n\\1", b"a\n\\1"),
        (LETTER.encode("gbk"), "周五", "下周一", LETTER.replace("周五", "下周一").encode("gbk")),
        (b"\xfe\xff\0a\0\n", "a", "b", b"\xfe\xff\0b\0\n"),
    ],
)
def test_an_edit_keeps_encoding_bom_and_line_endings(data, old, new, expected):
    assert replace("a.txt", data, old, new, ()) == expected


def test_a_character_with_two_codes_keeps_the_one_it_had():
    assert replace("a.txt", b"\x87\x90 one", "≒ one", "≒ two", ["cp932"]) == b"\x87\x90 two"


around = st.lists(st.sampled_from(["a", " ", "合同", "é", "\n", "\r\n", "\r"])).map("".join)


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(
    before=around,
    after=around,
    new=st.text("xyz票", min_size=1),
    form=st.sampled_from([("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-be"), ("", "gbk")]),
)
def test_an_edit_changes_no_other_byte(before, after, new, form):
    bom, codec = form
    start, end = f"{bom}发票{before}".encode(codec), after.encode(codec)

    result = replace("a.txt", start + "OLD".encode(codec) + end, "OLD", new, ["gbk"])

    assert result == start + new.encode(codec) + end


def test_several_matches_give_their_lines():
    assert "occurs 3 times in a.txt (lines 1, 3, 4)" in refusal(b"x\r\n\r\nx\r\nx\r\n", "x")


def test_overlapping_matches_are_several():
    assert "occurs 2 times" in refusal(b"aaa", "aa")


def test_a_difference_in_whitespace_shows_the_true_passage():
    message = refusal(b"top\nif x:\n\treturn 1\nend\n", "if x:\n    return 1")

    assert message.endswith("line 2 differs only in whitespace. Copy from it exactly:\nif x:\n\treturn 1")


@pytest.mark.parametrize(
    ("old", "line"),
    [
        ("The invoice is due on Friday", "The invoice was due on Friday."),
        ("把发票交给财务部", "请把发票寄给财务部。"),
    ],
)
def test_a_near_miss_shows_the_nearest_passage(old, line):
    message = refusal(f"The order is late.\n{line}\nThanks.\n".encode(), old)

    assert "line 2 is the nearest" in message
    assert line in message


@pytest.mark.parametrize(
    ("data", "old", "new", "said"),
    [
        (b"some text", "quite unlike", "x", "Nothing there is close"),
        (b"", "a", "b", "does not occur"),
        (b"a", "", "b", "`old` is empty"),
        (b"a", "a", "a", "are the same"),
        (b"%PDF-1.4 a", "a", "b", "a PDF document and not text"),
        (LETTER.encode("gbk"), "谢谢", "😀", "gbk, has no '😀'"),
        (b"a", "a", "\ud800", "utf-8, has no"),
    ],
)
def test_an_edit_that_cannot_be_made_says_why(data, old, new, said):
    assert said in refusal(data, old, new)


def test_a_huge_file_is_left_to_a_script():
    assert "larger than 32 MiB" in refusal(b"a" * (LARGEST + 1), "a")


@pytest.mark.parametrize(
    ("data", "content", "expected"),
    [
        (None, "合同\r\nb\n", "合同\r\nb\n".encode()),
        (b"ascii\n", "é\r\n", "é\n".encode()),
        (b"\xef\xbb\xbfa\r\n", "b\nc\n", b"\xef\xbb\xbfb\r\nc\r\n"),
        (b"\xef\xbb\xbfa", "\ufeffb", b"\xef\xbb\xbfb"),
        (LETTER.encode("gbk"), "合同\n", "合同\r\n".encode("gbk")),
        (bytes(50), "text", b"text"),
    ],
)
def test_a_rewrite_follows_the_file_it_replaces(data, content, expected):
    assert rewrite("a.txt", data, content, ()) == expected


def test_a_rewrite_that_the_encoding_cannot_hold_is_refused():
    with pytest.raises(DeskhandError, match="gbk, has no '😀'"):
        rewrite("a.txt", LETTER.encode("gbk"), "😀", ())


@pytest.mark.parametrize("name", ["a.xlsx", "a.DOCX", "out/a.pdf", "a.png"])
def test_text_is_not_written_under_a_binary_name(name):
    with pytest.raises(DeskhandError, match="run_command"):
        rewrite(name, None, "a,b", ())


def test_a_diff_numbers_its_lines_from_the_top_of_the_file():
    before = "".join(f"{n}\r\n" for n in range(1, 50_001)).encode()

    assert diff("a", before, before.replace(b"\n40000\r", b"\nnew\r"), ()) == (
        "--- a\n+++ a\n@@ -39997,7 +39997,7 @@\n 39997\n 39998\n 39999\n-40000\n+new\n 40001\n 40002\n 40003"
    )


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (None, b"x\n", "--- /dev/null\n+++ a\n@@ -0,0 +1 @@\n+x"),
        (b"x", b"x\n", "--- a\n+++ a\n@@ -1 +1 @@\n-x\n\\ No newline at end of file\n+x"),
        (b"x", b"x", "[a is unchanged.]"),
        (None, b"", "[a is new and empty.]"),
        (b"x", b"\xef\xbb\xbfx", "[Only the encoding of a changes.]"),
        (bytes(9), b"x", "[a changes from binary data (9 bytes) to text (1 byte). No lines are compared.]"),
    ],
)
def test_every_kind_of_change_is_described(before, after, expected):
    assert diff("a", before, after, ()) == expected


def test_a_change_deep_in_a_long_line_is_shown():
    text = diff("a", b"x" * 50_000 + b"old" + b"y" * 50_000, b"x" * 50_000 + b"new" + b"y" * 50_000, ())

    assert "xoldy" in text
    assert "xnewy" in text
    assert len(text) < 1200


def test_a_diff_that_is_hard_to_compute_is_quick_and_says_it_is_cut():
    before = "".join(f"{n % 150}\nold\n" for n in range(30_000)).encode()
    began = time.process_time()

    text = diff("a", before, before.replace(b"old", b"new"), ())

    assert time.process_time() - began < 5
    assert "[The diff is cut here." in text
    assert len(text) < 13_000
