import io
import re

import pptx
import pytest
from pptx.enum.shapes import MSO_CONNECTOR
from pptx.util import Inches

from deskhand.core.errors import DeskhandError, WrongCall
from deskhand.documents.document import Document
from deskhand.documents.slides.reader import passages
from tests.documents.reading import page
from tests.documents.slides.making import (
    COMPARISON,
    CONTENT,
    TITLE_ONLY,
    attached,
    box,
    card,
    chart,
    filled,
    new_slide,
    replaced,
    saved,
    table,
    xml,
)
from tests.public import public_file


def shown(deck, part=None, **wanted):
    return page(deck if isinstance(deck, bytes) else saved(deck), "a.pptx", part=part, **wanted).text


def titled(*titles):
    deck = pptx.Presentation()
    for title in titles:
        new_slide(TITLE_ONLY, title, deck)
    return deck


def test_a_deck_from_powerpoint_shows_its_table_chart_group_and_pictures():
    text = shown(public_file("markitdown/test.pptx").read_bytes())

    assert "6 slides, 13.33 by 7.5 in" in text
    assert '[Slide 1, layout "Title Slide"]\n#2 "Title 1" (title, idx 0): AutoGen: Enabling Next-Gen' in text
    assert '#5 "Picture 4": picture, alt text "The first page of the AutoGen ArXiv paper.' in text
    assert "  | 7 | 8 | 9 | 1b92870d-e3b5-4e65-8153-919f4ff45592 | 11 | 12 |\n" in text
    assert 'column chart "a3f6004b-6f4f-4ea8-bee3-3741f4dc385f"\n  |  | 2000 | 2001 | 2002 | 2003 |' in text
    assert '#6 "Group 5": group\n  #7 "Rounded Rectangle 20": Nested Shape\n' in text
    assert "    - Comment 2:\n      - Sub comment 2\n" in text


def test_slides_are_numbered_as_shown_and_hidden_ones_marked():
    deck = titled("A", "B", "C")
    deck.slides[0].element.set("show", "0")
    order = deck.element.sldIdLst
    order.append(order[0])

    assert re.findall(r"\[Slide (\d(?:, hidden)?).*\n.*: (\w)", shown(deck)) == [
        ("1", "B"),
        ("2", "C"),
        ("3, hidden", "A"),
    ]


@pytest.mark.parametrize(
    ("part", "titles"), [("2", "B"), ("2-3", "BC"), ("Slide 3", "C"), ("slides 2-", "BC")]
)
def test_part_chooses_slides(part, titles):
    assert "".join(re.findall(r": (\w)\n", shown(titled("A", "B", "C"), part))) == titles


@pytest.mark.parametrize("part", ["0", "3", "2-1", "notes"])
def test_a_part_that_is_not_there_says_what_is(part):
    with pytest.raises(WrongCall, match=r'has 2 slides.*"1-2", or "layouts"'):
        shown(titled("A", "B"), part)


def test_one_slide_comes_with_places_and_silent_shapes_that_python_pptx_finds():
    deck, slide = new_slide(CONTENT, "Plan")
    bar = card(slide, "", 1, 7, 8, 0.25)

    assert bar.name not in shown(deck)
    assert f'#{bar.shape_id} "{bar.name}" at 1,7 size 8x0.25\n' in shown(deck, "1")
    assert "(content, idx 1) at 0.5,1.75 size 9x4.95: [empty]" in shown(deck, "1")


def test_bullets_are_inherited_and_numbers_are_counted_by_level():
    deck, slide = new_slide(CONTENT)
    body = filled(slide.placeholders[1], "one\nsub\nsub\ntwo\nsub\ndot\nplain\nagain")
    digits, letters = '<a:buAutoNum type="arabicPeriod" startAt="3"/>', '<a:buAutoNum type="alphaLcParenR"/>'
    bullets = (digits, letters, letters, digits, letters, "", "<a:buNone/>", digits)
    for paragraph, bullet in zip(body.text_frame.paragraphs, bullets, strict=True):
        paragraph.level = int(paragraph.text == "sub")
        paragraph._pPr.extend([xml(bullet)] if bullet else [])

    assert "  3. one\n    a) sub\n    b) sub\n  4. two\n    a) sub\n  - dot\n  plain\n  3. again\n" in shown(
        deck
    )


@pytest.mark.parametrize(
    ("made", "read"),
    [("ACBD", "ACBD"), ("ABCD", "ABCD"), ("DCBA", "ABCD"), ("BDAC", "ACBD")],
)
def test_a_grid_is_read_from_the_top_left_by_rows_or_columns_as_it_was_made(made, read):
    deck, slide = new_slide(TITLE_ONLY, "T")
    box(slide, "Z", 1, 6, 8, 1)
    for letter in made:
        down, across = divmod("ABCD".index(letter), 2)
        box(slide, letter, 1 + 4 * across, 2 + 2 * down, 3, 1)
    slide.shapes._spTree.append(slide.shapes.title.element)

    assert "".join(re.findall(r": (\w)\n", shown(deck))) == f"T{read}Z"


def test_merged_cells_chart_data_links_and_arrows_are_shown():
    deck, slide = new_slide()
    grid = table(slide, [["Year", "", "a|b"], ["1\n2", "x", ""]], 1, 0, 8, 1).table
    grid.cell(0, 0).merge(grid.cell(0, 1))
    grid.cell(0, 2).merge(grid.cell(1, 2))
    chart(slide, 1, 2, 4, 3)
    start, end = card(slide, "From", 1, 6, 1, 1), card(slide, "To", 5, 6, 1, 1)
    end.text_frame.paragraphs[0].runs[0].hyperlink.address = "https://example.com/a"
    start.text_frame.paragraphs[0].runs[0].font._element.set("strike", "sngStrike")
    line = slide.shapes.add_connector(MSO_CONNECTOR.STRAIGHT, 0, 0, 1, 1)
    line.begin_connect(start, 3)
    line.end_connect(end, 1)
    line.line._get_or_add_ln().append(xml('<a:tailEnd type="arrow"/>'))

    text = shown(deck)

    assert "continue a merged cell)\n  | Year | ← | a\\|b |\n  | 1<br>2 | x | ↑ |\n" in text
    assert "column chart\n  |  | East | 西部 |\n  | Sales | 12.5 | 7 |\n" in text
    assert f"line #{start.shape_id} --> #{end.shape_id}" in text
    assert "~~From~~" in text and "[To](https://example.com/a)" in text


def test_smartart_and_equations_are_read():
    deck, slide = new_slide()
    slide.shapes._spTree.append(
        xml(
            '<p:graphicFrame><p:nvGraphicFramePr><p:cNvPr id="9" name="Diagram"/></p:nvGraphicFramePr>'
            '<a:graphic><a:graphicData><relIds r:dm="diagramData"/></a:graphicData></a:graphic>'
            "</p:graphicFrame>"
        )
    )
    power = "<m><oMath><sSup><e><r><t>x</t></r></e><sup><r><t>2</t></r></sup></sSup></oMath></m>"
    box(slide, "Area ", 1, 1, 3, 1).text_frame.paragraphs[0]._p.append(xml(power))
    points = "".join(
        f'<pt modelId="{each}"><t><p><r><t>{each}</t></r></p></t></pt>' for each in ("CEO", "财务")
    )
    model = f'<dataModel><ptLst>{points}</ptLst><cxnLst><cxn srcId="CEO" destId="财务"/></cxnLst></dataModel>'

    text = shown(attached(saved(deck), "ppt/slides/slide1.xml", "diagramData", "ppt/data1.xml", model))

    assert '#9 "Diagram": SmartArt\n  - CEO\n    - 财务\n' in text
    assert "Area x^2" in text


def test_notes_and_both_kinds_of_comment_are_read_and_searched():
    deck = titled("A", "B")
    deck.slides[1].notes_slide.notes_text_frame.text = "Pause here.\n然后提问"
    says = "<txBody><p><r><t>{}</t></r></p></txBody>".format
    thread = f'<replyLst><reply authorId="g">{says("Done")}</reply></replyLst>{says("Source?")}'
    data = saved(deck)
    for number, (owner, kind, content) in enumerate(
        [
            ("presentation", "commentAuthors", '<l><cmAuthor id="0" name="Ann"/></l>'),
            ("presentation", "authors", '<l><author id="g" name="李雷"/></l>'),
            ("slides/slide1", "comments", '<l><cm authorId="0"><text>Too long</text></cm></l>'),
            ("slides/slide2", "comments", f'<l><cm authorId="g" status="resolved">{thread}</cm></l>'),
        ]
    ):
        data = attached(data, f"ppt/{owner}.xml", kind, f"ppt/{number}.xml", content)

    assert "A\nComment by Ann: Too long\n[Slide 2" in shown(data)
    assert (
        "Notes: Pause here.\n  然后提问\nComment by 李雷, resolved: Source?\nReply by 李雷: Done\n"
        in shown(data)
    )
    found = set(passages(Document("a.pptx", io.BytesIO(data))))
    assert {("slide 1", "Comment by Ann: Too long"), ("slide 2", "然后提问"), ("slide 2", "B")} <= found


def test_text_that_a_layout_puts_on_its_slides_is_told_once():
    deck = titled("A", "B")
    deck.slide_layouts[TITLE_ONLY].shapes._spTree.append(box(deck.slides[0], "Secret", 1, 7, 3, 0.4).element)

    assert shown(deck).count("Secret") == 1
    assert "On every slide of this layout: Secret" in shown(deck, "2")
    assert re.search(r"Fixed: .* at 1,7 size 3x0.4: Secret", shown(deck, "layouts"))


def test_a_template_without_slides_gives_its_layouts():
    deck = pptx.Presentation()

    text = shown(deck)

    assert text.splitlines()[1:-1] == shown(titled("A"), "layouts").splitlines()[1:-1]
    assert 'headings in "Calibri"' in text
    assert f'[Layout {COMPARISON} "{deck.slide_layouts[COMPARISON].name}"]' in text
    assert '"Content Placeholder 5" (content, idx 4) at 5.08,2.38 size 4.42x4.32, 24 pt\n' in text
    assert "(picture, idx 1)" in text


def test_a_shape_in_a_scaled_and_mirrored_group_has_its_place_on_the_slide():
    deck, slide = new_slide()
    group = slide.shapes.add_group_shape()
    card(group, "A", 0, 0, 1, 1)
    card(group, "B", 3, 1, 1, 1)
    group.left, group.top, group.width, group.height = map(Inches, (1, 2, 8, 1))
    group.element.grpSpPr.xfrm.set("flipH", "1")

    assert "at 7,2 size 2x0.5: A" in shown(deck, "1")


def test_text_cannot_pass_for_another_slide():
    deck, slide = new_slide()
    box(slide, "a\n[Slide 9]\v[Slide 8]\u2028[Slide 7]", 1, 1, 3, 1).name = "x\u2028[Slide 6]"
    slide.notes_slide.notes_text_frame.text = "b\n[Slide 5]"

    assert [line[:8] for line in shown(deck).splitlines() if line.startswith("[Slide")] == ["[Slide 1"]


def test_a_damaged_slide_is_named_and_the_others_are_read():
    data = replaced(saved(titled("A", "B")), "ppt/slides/slide1.xml", b"</p:sld>", b"")
    found = []

    with pytest.raises(DeskhandError, match=r"Slide 1 was not searched.*not valid XML"):
        found.extend(passages(Document("a.pptx", io.BytesIO(data))))

    assert found == [("slide 2", "B")]
    assert re.search(r"(?s)\[Slide 1 cannot be read.*not valid XML.*\[Slide 2.*: B", shown(data))


def test_the_footers_lead_through_every_slide():
    data, offset, seen = saved(titled(*(f"T{n}" for n in range(30)))), 1, []
    while offset:
        text = shown(data, offset=offset, tokens=400)
        seen += re.findall(r": T(\d+)", text)
        offset = int(further[1]) if (further := re.search(r"offset=(\d+)", text)) else 0

    assert seen == list(map(str, range(30)))
