import io
import random
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.core.errors import DeskhandError
from deskhand.core.tokens import estimate
from deskhand.documents.document import Document, Wanted
from deskhand.documents.read import read
from tests.documents.reading import body, every_page, page


def test_a_short_file_is_shown_whole_and_says_it_ended():
    assert page(b"one\ntwo\n").text == "one\ntwo\n\n[Lines 1-2 of 2. End of file.]"


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_offset_and_limit_choose_lines(ending):
    data = ending.join("abcde").encode()

    shown = page(data, offset=2, limit=2)

    assert shown.text == f"b{ending}c{ending}\n[Lines 2-3 of 5. Read on with offset=4.]"


def test_a_limit_that_reaches_the_last_line_is_the_end():
    assert page(b"a\nb\n", limit=2).text.endswith("End of file.]")


@pytest.mark.parametrize("line", ["plain words on a line\n", "季度销售额增长了百分之十二\n"])
def test_a_page_fills_its_tokens_and_no_more(line):
    assert 800 < estimate(page((line * 5000).encode(), tokens=1000).text) <= 1000


@pytest.mark.parametrize("unit", ["0123456789", "销售额"])
def test_a_line_of_two_megabytes_can_be_read_to_its_end(unit):
    text = unit * 230_000 + "!"

    pages = list(every_page(text.encode(), tokens=100_000))

    assert "".join(map(body, pages)) == text
    assert all(estimate(each.text) <= 100_000 for each in pages)
    assert "A long line counts as one for each 1000 characters." in pages[0].text


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    parts=st.lists(st.sampled_from(["a", "é", "合", "😀", "\n", "\r", "\u2028", "x" * 999]), min_size=1),
    codec=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
    tokens=st.integers(1, 600),
    limit=st.none() | st.integers(1, 4),
)
def test_paging_reaches_every_character(parts, codec, tokens, limit):
    text = "".join(parts)

    assert "".join(map(body, every_page(text.encode(codec), tokens=tokens, limit=limit))) == text


def test_the_end_of_a_large_file_is_read_in_little_memory(tmp_path):
    path = tmp_path / "big.log"
    path.write_bytes((b"x" * 499 + b"\n") * 80_000 + b"last\n")
    page(b"imports are not counted")

    tracemalloc.start()
    with path.open("rb") as file:
        shown = read(Document("big.log", file), Wanted(1000, offset=80_001))
        assert not file.closed
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert body(shown) == "last\n"
    assert peak < 10_000_000


@pytest.mark.parametrize("data", [b"", b"\xef\xbb\xbf", b"\xff\xfe"])
def test_an_empty_file_says_so(data):
    assert page(data).text == "[a.txt is empty.]"


@pytest.mark.parametrize("offset", [3, 10**30])
def test_an_offset_past_the_end_gives_the_range(offset):
    with pytest.raises(DeskhandError, match=r"has 2 lines.*from 1 to 2"):
        page(b"a\nb\n", offset=offset)


@pytest.mark.parametrize("arguments", [{"offset": -1}, {"limit": 0}])
def test_a_senseless_range_is_refused(arguments):
    with pytest.raises(DeskhandError, match="cannot be"):
        page(b"a\n", **arguments)


@pytest.mark.parametrize(
    ("name", "data", "said"),
    [
        ("notes.txt", b"Rar!\x1a\x07\0", "a RAR archive"),
        ("cut.png", bytes(100), "named as a PNG image but is not one"),
        ("noise", random.Random(1).randbytes(5000), "binary"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_shown_is_named_for_what_it_is(name, data, said):
    with pytest.raises(DeskhandError, match=f"{said}.*run_command"):
        page(data, name)


def test_text_under_a_binary_name_is_shown_with_a_warning():
    assert page(b"a\tb\n", "export.xls").text.startswith("[Despite its name, export.xls is plain text")


@pytest.mark.parametrize("text", ["BMI,weight and height\n", "GIF89a is a format\n", "PK is a key\n"])
def test_text_that_starts_like_a_signature_is_text(text):
    assert body(page(text.encode())) == text


def test_reading_starts_at_the_top_wherever_the_file_stood():
    file = io.BytesIO(b"top\n")
    file.read()

    assert body(read(Document("a", file), Wanted(100, offset=0))) == "top\n"
