import shutil
from pathlib import Path

import pytest
from PIL import ImageFont
from reportlab.pdfbase.ttfonts import TTFont

from deskhand.documents import font_files, fonts


def forget():
    for kept in (font_files.font_files, font_files.chinese_font, fonts._installed, fonts._width):
        kept.cache_clear()


@pytest.fixture
def only_folder(monkeypatch, tmp_path):
    """Makes an empty folder this computer's only one for fonts. Gives it, and the real Chinese font."""
    chinese = fonts.chinese_font()
    monkeypatch.setattr(font_files, "system_folders", lambda: [str(tmp_path)])
    monkeypatch.setattr(font_files, "user_folders", tuple)
    forget()
    yield tmp_path, chinese
    forget()


def test_the_chinese_font_has_chinese_and_digits_for_reportlab():
    glyphs = TTFont("Chinese", fonts.chinese_font()).face.charToGlyph

    assert all(glyphs.get(ord(character)) for character in "季度销售 2026")


def test_only_visible_characters_that_no_font_has_are_uncovered():
    assert fonts.uncovered("季度 é\n\u200d\ufe0f\U0010ff00销\U0010ff00\U0010ff01") == "\U0010ff00\U0010ff01"


def test_with_no_fonts_chinese_is_uncovered(only_folder):
    assert (fonts.chinese_font(), fonts.uncovered("Q1 季度季")) == (None, "季度")


def test_a_font_of_any_name_is_found_beside_a_damaged_one(only_folder):
    folder, chinese = only_folder
    (folder / "broken.ttf").write_bytes(b"glyf" * 500_000)
    shutil.copy(chinese, folder / "house.ttc")

    assert (Path(fonts.chinese_font()).name, fonts.uncovered("季度")) == ("house.ttc", "")


def test_an_installed_font_is_measured_as_it_is_drawn():
    font = ImageFont.truetype(fonts.chinese_font(), 1000)

    assert fonts.measure("mill 季度", font.getname()[0], 1000, False) == pytest.approx(
        font.getlength("mill 季度"), rel=0.005
    )


@pytest.mark.parametrize(
    ("text", "family", "bold", "points"),
    [
        ("Hello", "Arial", False, 22.78),
        ("Hello", "Arial", True, 24.45),
        ("Hello", "Times New Roman", False, 22.22),
        ("Hello", "Courier New", False, 30),
        ("Q1季度，", "宋体", False, 40),
        ("e\u0301", "No Such Family", False, 5.56),
    ],
)
def test_a_missing_family_has_a_stand_in(only_folder, text, family, bold, points):
    assert fonts.measure(text, family, 10, bold) == pytest.approx(points, abs=0.01)
