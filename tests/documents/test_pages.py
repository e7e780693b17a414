import io

import pytest

from deskhand.core.errors import DeskhandError
from deskhand.core.tokens import estimate
from deskhand.documents.document import Document, Wanted
from deskhand.documents.lines import extracted_passages
from deskhand.documents.pages import paged

DOCUMENT = Document("a.docx", io.BytesIO())


def test_the_footer_names_the_part_and_the_offset_to_read_on_with():
    shown = paged(DOCUMENT, "abc", Wanted(500, '表"1', 2, 1), heading="Top", remarks=["Note."])

    assert shown.text == 'Top\nb\n\n[Lines 2-2 of 3. Read on with part="表\\"1", offset=3. Note.]'


def test_heading_and_remarks_count_towards_the_tokens():
    shown = paged(DOCUMENT, ["季度销售"] * 999, Wanted(1000), heading="题" * 300, remarks=["注" * 300])

    assert 800 < estimate(shown.text) <= 1000


def test_the_place_of_a_passage_is_its_offset():
    lines = ["x" * 2500, "", "two\nlines", "y" * 1000, "last"]

    for place, text in extracted_passages(lines):
        shown = paged(DOCUMENT, lines, Wanted(900, offset=int(place.removeprefix("line ")), limit=1))
        assert shown.text.splitlines()[0] == text[:1000]


def test_no_text_is_said_and_an_offset_past_the_end_gives_the_range():
    assert paged(DOCUMENT, [], Wanted(500)).text == "[a.docx has no text.]"
    with pytest.raises(DeskhandError, match="from 1 to 2"):
        paged(DOCUMENT, "ab", Wanted(500, offset=3))
