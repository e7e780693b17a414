from pathlib import Path

import pytest

from deskhand.core.errors import DeskhandError
from tests.documents.reading import body, page

KANJI = Path(__file__).parents[3] / "shared/data/markitdown/test_mskanji.csv"
RUSSIAN = "Привет, это отчёт за третий квартал.\n"


@pytest.mark.parametrize(
    ("text", "codec"),
    [
        ("姓名,金额\n张三,100\n李四,200\n", "gbk"),
        ("季度销售报告\n", "gbk"),
        ("姓名：𠮷田，金额：€20，请核对。\n", "gb18030"),
        ("本公司第三季的銷售額比去年同期成長了百分之十二，其中北部地區貢獻最大。\n", "cp950"),
        ("金曜日までに請求書を経理部へ送ってください。\n", "cp932"),
        ("José paid £200 in São Paulo – it’s settled.\n", "cp1252"),
        ("合同\r\n", "utf-8-sig"),
        ("合同\r\n", "utf-16"),
        ("合同\r\n", "utf-32"),
    ],
)
def test_text_is_decoded_and_its_encoding_named(text, codec):
    shown = page(text.encode(codec))

    assert body(shown) == text
    assert f"Encoding: {codec}," in shown.text


@pytest.mark.parametrize("text", ["é", "ÀÉÎ±§×÷", "✅ ★★★ ┌──┐", "\x1b[31mred\x1b[0m", "# coding: cp1252\né"])
def test_valid_utf8_is_never_taken_for_something_else(text):
    assert page(text.encode()).text.startswith(f"{text}\n[Lines")
    assert "Encoding" not in page(text.encode()).text


@pytest.mark.parametrize("codec", ["gbk", "utf-8"])
def test_the_first_chinese_may_come_after_megabytes_of_ascii(codec):
    text = "华东地区的打印机已经发货。\n"
    data = (b"x" * 99 + b"\n") * 30_000 + text.encode(codec)

    assert body(page(data, offset=30_001)) == text


@pytest.mark.parametrize("codec", ["gbk", "utf-8", "utf-16"])
@pytest.mark.parametrize("shift", range(3))
def test_a_large_file_is_not_sampled_in_the_middle_of_a_character(codec, shift):
    first = "a" * shift + "本公司第三季度的销售额增长了。\n"

    assert body(page((first + first[shift:] * 40_000).encode(codec), limit=1)) == first


@pytest.mark.parametrize(
    ("text", "codec"),
    [("备注：无\n", "gbk"), ("이름,금액\n", "cp949"), (RUSSIAN, "windows-1251"), ("a,b\n", "utf-16-le")],
)
def test_the_setting_decides_what_cannot_be_guessed(text, codec):
    assert body(page(text.encode(codec), encodings=[codec])) == text


def test_the_setting_never_shuts_out_unicode():
    assert body(page("合同".encode(), encodings=["cp1252"])) == "合同"


def test_an_untried_code_page_points_to_the_setting():
    with pytest.raises(DeskhandError, match="`encodings` setting"):
        page(RUSSIAN.encode("cp1251"))


def test_a_misspelt_setting_is_named():
    with pytest.raises(DeskhandError, match="'gkb'"):
        page(b"a", encodings=["gkb"])


def test_a_stray_zero_byte_does_not_make_text_binary():
    assert "contains NUL" in page(b"a log line\n" * 20 + b"\0").text


def test_invalid_bytes_beyond_the_sample_are_pointed_out():
    shown = page("é line\n".encode() * 200_000 + b"\xff\n", offset=200_001)

    assert body(shown) == "\ufffd\n"
    assert "not valid utf-8" in shown.text


@pytest.mark.skipif(not KANJI.exists(), reason="the sample is kept outside the repository")
def test_a_table_saved_by_japanese_windows_is_read():
    text = page(KANJI.read_bytes(), KANJI.name).text

    assert "encoding cp932" in text
    assert "佐藤太郎,30,東京" in text
