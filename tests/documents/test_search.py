import io

import pytest
import regex

from deskhand.core.errors import DeskhandError
from deskhand.documents.search import matching_lines
from tests.documents.reading import body, page


def found(data: bytes, pattern: str) -> list[tuple[int, str]]:
    return list(matching_lines(io.BytesIO(data), regex.compile(pattern), ()))


def test_a_matching_line_comes_once_without_its_ending():
    assert found(b"a a\r\nb\r\nca\r\n", "a$|^a") == [(1, "a a"), (3, "ca")]


@pytest.mark.parametrize("codec", ["gbk", "utf-16"])
def test_text_is_searched_in_its_own_encoding(codec):
    assert found("你好。\n请把发票寄给财务部。\n".encode(codec), "发票") == [(2, "请把发票寄给财务部。")]


def test_the_number_is_the_offset_that_reads_the_match():
    data = b"x" * 999 + b"\r\n" + b"y" * 5500 + b"needle" + b"z" * 3000 + b"needle\nneedle\n"

    matches = found(data, "needle")

    assert [number for number, _ in matches] == [8, 11, 12]
    assert all("needle" in body(page(data, offset=number, limit=1)) for number, _ in matches)
    assert matches[0][1] == "…" + "y" * 80 + "needle" + "z" * 154 + "…"


def test_a_match_across_the_parts_of_a_long_line_is_found():
    assert [number for number, _ in found(b"x" * 997 + b"needle", "needle")] == [1]


@pytest.mark.parametrize("data", [b"needle" + bytes(20), b"%PDF-1.4 needle"])
def test_binary_files_match_nothing(data):
    assert found(data, "needle") == []


@pytest.mark.parametrize("data", [b"a" * 80 + b"!", (b"a" * 24 + b"!\n") * 20_000], ids=["one", "many"])
def test_a_runaway_pattern_is_stopped_on_one_line_or_many(data):
    with pytest.raises(DeskhandError, match="takes too long"):
        found(data, "(a|aa)+$")
