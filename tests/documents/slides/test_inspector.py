import cProfile
import io
import pstats
import random
import re

import pptx
import pytest
from pptx.enum.shapes import MSO_SHAPE
from pptx.util import Inches

from deskhand.documents import check
from deskhand.documents.document import Document
from deskhand.documents.findings import judge
from tests.documents.reading import page
from tests.documents.slides.making import (
    CHINESE,
    CONTENT,
    ENGLISH,
    TITLE_ONLY,
    attached,
    box,
    card,
    chart,
    filled,
    new_slide,
    picture,
    replaced,
    rewritten,
    saved,
    table,
    xml,
)
from tests.public import public_file

SLIDE = "ppt/slides/slide1.xml"
both_languages = pytest.mark.parametrize("words", [ENGLISH, CHINESE], ids=["English", "Chinese"])


def inspected(deck, name="a.pptx"):
    data = deck if isinstance(deck, bytes) else saved(deck)
    return check.inspect(Document(name, io.BytesIO(data)), parsers=True)


def flaws(deck, name="a.pptx"):
    return "\n".join(map(str, inspected(deck, name).flaws))


def test_a_deck_from_powerpoint_passes():
    found = inspected(public_file("markitdown/test.pptx").read_bytes())

    assert (found.summary, found.flaws, found.notes) == ("PowerPoint presentation, 6 slides", (), ())
    assert (found.parts["charts"], found.parts["pictures"]) == (1, 2)


def test_a_deck_with_nothing_in_it_fails_and_a_template_passes():
    kinds = (b"presentationml.presentation.main", b"presentationml.template.main")
    template = replaced(saved(new_slide(CONTENT, "{{title}}")[0]), "[Content_Types].xml", *kinds)

    assert flaws(pptx.Presentation()) == "It has no slides."
    assert flaws(new_slide()[0]) == "Every slide is empty."
    assert flaws(template, "a.potx") == ""
    assert "It is a .potx file named .pptx" in flaws(template)


def test_empty_hidden_and_cropped_slides_are_notes():
    deck, slide = new_slide()
    picture(slide, 6, 1, 6, 3)
    new_slide(deck=deck)[1].element.set("show", "0")

    assert flaws(deck) == ""
    assert inspected(deck).notes == (
        "Empty: slide 2.",
        "Hidden: slide 2.",
        "A picture is partly off the slide: slide 1.",
    )


def test_what_was_not_filled_in_is_named_with_its_place():
    deck, slide = new_slide(CONTENT, "For {{client}}")
    table(slide, [["Total", "Risk"], ["None", "Low"], ["12%", "None"]], 1, 2, 3, 1)
    chart(slide, 5, 2, 4, 3, name="[Product name]")
    slide.notes_slide.notes_text_frame.text = "Lorem ipsum"
    slide.slide_layout.shapes._spTree.append(box(slide, "【请输入公司】", 1, 7, 3, 0.4).element)

    assert {each.place: each.what for each in inspected(deck).flaws if each.excusable} == {
        'slide 1, #2 "Title 1"': "has the leftover placeholder '{{client}}'.",
        'slide 1, #3 "Content Placeholder 2"': "is an empty placeholder, whose prompt shows in the editor. "
        "Fill or remove it.",
        'slide 1, #4 "Table 3", row 2': "has the leftover placeholder 'None'.",
        'slide 1, #5 "Chart 4"': "has the leftover placeholder '[Product name]'.",
        "slide 1, notes": "has the leftover placeholder 'Lorem ipsum'.",
        "layout 'Title and Content', #6 \"TextBox 5\"": "has the leftover placeholder '【请输入公司】'.",
    }


@pytest.mark.parametrize(
    ("prompt", "left"), [("Headline goes here", True), ("输入标题", True), ("Agenda", False)]
)
def test_a_layouts_prompt_is_left_over_if_it_is_an_instruction(prompt, left):
    deck, slide = new_slide(TITLE_ONLY, prompt)
    slide.slide_layout.placeholders[0].text = prompt

    assert ("still has the template's prompt" in flaws(deck)) == left


def test_only_what_is_a_box_on_every_computer_fails():
    assert flaws(new_slide(TITLE_ONLY, "季度销售 ✓ 🙂")[0]) == ""
    assert "shows as a box" in flaws(new_slide(TITLE_ONLY, "季度\ufffd")[0])
    assert "No font on this computer" in inspected(new_slide(TITLE_ONLY, "\U0003fffd")[0]).notes[0]


@both_languages
@pytest.mark.parametrize(
    ("count", "flaw"), [(4, "^$"), (8, r"runs 2\.\d in off the bottom of the slide.*only when someone edits")]
)
def test_bullets_are_measured_with_what_they_inherit(words, count, flaw):
    deck, slide = new_slide(CONTENT, "Plan")
    filled(slide.placeholders[1], "\n".join([words] * count), 28)

    assert re.search(flaw, flaws(deck))


def test_stored_shrinking_and_the_masters_size_count():
    deck, slide = new_slide(CONTENT, "Plan")
    filled(slide.placeholders[1], "\n".join([ENGLISH] * 8))
    data = saved(deck)

    assert "off the bottom" in flaws(data)
    assert not flaws(replaced(data, "ppt/slideMasters/slideMaster1.xml", b'sz="3200"', b'sz="1800"'))
    assert not flaws(
        replaced(data, SLIDE, b"<a:bodyPr/>", b'<a:bodyPr><a:normAutofit fontScale="55000"/></a:bodyPr>')
    )


def in_group(slide, words, *place):
    group = slide.shapes.add_group_shape()
    card(group, words, 0, 0, 4, 2)
    group.left, group.top, group.width, group.height = map(Inches, place)


def turned(shape, angle):
    shape.rotation = angle


def set_up(shape, **settings):
    shape.text_frame._bodyPr.attrib.update(settings)


SCENES = {
    "unwrapped": (
        lambda s, w: box(s, w * 2, 1, 2, 8, 1, wrap=False),
        "off the right of the slide. Turn word wrap on",
    ),
    "in a box that nobody sees": (lambda s, w: box(s, w * 3, 1, 2, 8, 0.3), ""),
    "in a filled shape": (lambda s, w: card(s, w, 3, 3, 3.2, 1.6), ""),
    "too much for it": (lambda s, w: card(s, w * 3, 3, 3, 3.2, 1.6), "of its box"),
    "in an oval": (lambda s, w: card(s, w, 3, 3, 2.6, 1.1, kind=MSO_SHAPE.OVAL), "of its box"),
    "a badge": (lambda s, w: card(s, "1", 1, 3, 0.3, 0.3, size=14, kind=MSO_SHAPE.OVAL), ""),
    "on a card": (lambda s, w: (card(s, "", 1, 2, 3, 3), box(s, w, 1, 2, 3, 1)), ""),
    "off a card": (
        lambda s, w: (card(s, "", 1, 2, 3, 2), box(s, w * 3, 1, 2, 3, 1)),
        '"Rectangle 2" behind it',
    ),
    "a table": (lambda s, w: table(s, [["a", w, "b"]] * 4, 0.5, 1.7, 9, 2, size=14), ""),
    "rows that grow": (
        lambda s, w: table(s, [["a", w, "b"]] * 6, 0.5, 1.7, 9, 2),
        "table runs .* off the bottom",
    ),
    "grown under a note": (
        lambda s, w: (table(s, [["", w, ""]] * 3, 0.5, 1.7, 9, 1), box(s, "Note", 0.5, 4, 2, 0.4)),
        'runs into #3 "Table 2"',
    ),
    "a chart too low": (lambda s, w: chart(s, 1, 4, 8, 5), "1.5 in off the bottom"),
    "boxes overlap, text does not": (lambda s, w: (box(s, "42%", 1, 2, 3, 3), box(s, w, 1, 3, 8, 1)), ""),
    "text on text": (
        lambda s, w: (box(s, w * 3, 1, 2, 8, 0.4), box(s, w, 1, 2.6, 8, 1)),
        "lies on the text of #3",
    ),
    "a shadow": (lambda s, w: (box(s, w, 1, 2, 8, 1), box(s, w, 1.02, 2.02, 8, 1)), ""),
    "an ornament": (lambda s, w: (box(s, "01", 1, 2, 4, 2, size=120), box(s, w, 1, 3, 8, 1)), ""),
    "a watermark": (
        lambda s, w: (box(s, w * 3, 2, 3, 6, 2), turned(box(s, "Draft", 2, 3, 3, 1, size=60), 30)),
        "",
    ),
    "on a picture": (lambda s, w: (picture(s, 0, 2, 10, 5), box(s, w, 1, 3, 8, 1)), ""),
    "under a picture": (
        lambda s, w: (box(s, w, 1, 3, 8, 1), picture(s, 5, 2, 4, 3)),
        "covers the text of #3",
    ),
    "under a veil": (lambda s, w: (box(s, w, 1, 3, 8, 1), picture(s, 5, 2, 4, 3, alpha=40)), ""),
    "under a shape": (lambda s, w: (box(s, w, 1, 3, 8, 1), card(s, "", 5, 2, 4, 3)), "covers the text of #3"),
    "into a picture": (lambda s, w: (picture(s, 1, 2.7, 8, 4), box(s, w * 4, 1, 2, 8, 0.6)), "runs into #3"),
    "in a group": (lambda s, w: in_group(s, w, 1, 2, 4, 2), ""),
    "in a shrunk group": (lambda s, w: in_group(s, w, 1, 4, 1.5, 1), "of its box"),
    "in a moved group": (lambda s, w: in_group(s, w, 8, 2, 4, 2), "off the right"),
    "turned up the edge": (lambda s, w: turned(box(s, w, -2, 4, 5, 0.6, size=12), 270), ""),
    "vertical": (lambda s, w: set_up(box(s, w, 8, 2, 0.8, 5), vert="eaVert"), ""),
    "in one column": (lambda s, w: box(s, "\n".join(w[:20]), 1, 2, 8, 4), "off the bottom"),
    "in two": (lambda s, w: set_up(box(s, "\n".join(w[:20]), 1, 2, 8, 4), numCol="2"), ""),
}


@both_languages
@pytest.mark.parametrize("scene", SCENES)
def test_text_must_be_legible_where_it_lands(scene, words):
    draw, flaw = SCENES[scene]
    deck, slide = new_slide(TITLE_ONLY, "Plan")
    draw(slide, words)

    assert re.fullmatch(f"slide 1, #.*{flaw}.*" if flaw else "", flaws(deck))


def test_shapes_that_appear_in_turn_may_share_a_place():
    deck, slide = new_slide()
    box(slide, "Question", 1, 1, 4, 1)
    answer = box(slide, "Answer", 1, 1, 4, 1)
    slide.element.append(xml(f'<p:timing><p:spTgt spid="{answer.shape_id}"/></p:timing>'))

    assert flaws(deck) == ""
    answer.element.getparent().remove(answer.element)
    assert "animates a shape that is gone" in flaws(deck)


def test_a_placeholder_that_was_only_moved_has_lost_its_size():
    deck, slide = new_slide(TITLE_ONLY, "Quarterly review")
    slide.shapes.title.top = Inches(1)

    assert "set all of left, top, width and height" in flaws(deck)


def test_an_overflow_of_the_original_is_a_note_until_it_gets_worse():
    deck, slide = new_slide()
    shape = box(slide, ENGLISH * 4, 1, 6.8, 8, 0.5)
    original = inspected(deck)

    assert "Already in the original: slide 1" in judge(inspected(deck), original).note
    filled(shape, ENGLISH * 8)
    assert not judge(inspected(deck), original).ok


def test_lost_charts_notes_and_macros_are_noticed():
    deck, slide = new_slide(TITLE_ONLY, "Plan")
    chart(slide, 1, 2, 4, 3)
    slide.notes_slide.notes_text_frame.text = "Smile"
    original = inspected(
        attached(saved(deck), "ppt/presentation.xml", "vbaProject", "ppt/vbaProject.bin", b"x")
    )

    note = judge(inspected(new_slide(TITLE_ONLY, "Plan")[0]), original, in_place=True).note

    assert all(f"{noun} (1 of 1)" in note for noun in ("charts", "macro projects", "slides with notes"))


@pytest.mark.parametrize(
    ("part", "old", "new", "flaw"),
    [
        (SLIDE, b'x="914400"', b'x="914400.5"', "whole numbers of EMU"),
        (SLIDE, b'cx="2743200"', b'cx="-2743200"', "no size is negative"),
        (SLIDE, b'sz="1800"', b'sz="18"', "hundredths of a point"),
        (SLIDE, b"<a:p/>", b"", "no paragraph"),
        (SLIDE, b"</a:tblGrid>", b'<a:gridCol w="9"/></a:tblGrid>', "one cell for each of its 3"),
        (SLIDE, b'r:embed="rId2"', b'r:embed="rId9"', "a relationship that the part does not have"),
        (SLIDE, b"</p:sld>", b"", "not valid XML"),
        ("ppt/slides/_rels/slide1.xml.rels", b"slideLayout7", b"slideLayout77", "has no layout"),
        ("ppt/presentation.xml", b'id="257"', b'id="256"', "its id is repeated"),
        ("ppt/presentation.xml", b'r:id="rId8"', b'r:id="rId7"', "listed twice"),
        ("ppt/presentation.xml", b'r:id="rId8"', b'r:id="rId99"', "slide 2 is listed but missing"),
    ],
)
def test_what_powerpoint_would_repair_has_no_excuse(part, old, new, flaw):
    deck, slide = new_slide()
    box(slide, "Plan", 1, 1, 3, 1)
    table(slide, [["a", ""]], 1, 3, 4, 1)
    picture(slide, 6, 3, 1, 1)
    data = saved(new_slide(TITLE_ONLY, "End", deck)[0])

    assert not flaws(data)
    assert flaw in judge(inspected(replaced(data, part, old, new)), excuse=True).note


def test_sections_are_read_and_must_not_list_a_removed_slide():
    deck, _ = new_slide(TITLE_ONLY, "Plan")
    section = '<section name="Intro"><sldIdLst><sldId id="256"/><sldId id="300"/></sldIdLst></section>'
    deck.element.append(xml(f"<p:extLst><p:ext><sectionLst>{section}</sectionLst></p:ext></p:extLst>"))

    assert 'starts section "Intro"' in page(saved(deck), "a.pptx").text
    assert "section 'Intro': lists a slide that is gone" in flaws(deck)


def busy(count):
    deck = pptx.Presentation()
    for _ in range(count):
        slide = new_slide(CONTENT, "Plan", deck)[1]
        filled(slide.placeholders[1], CHINESE)
        table(slide, [["a", "b"]], 1, 4, 4, 1)
        in_group(slide, ENGLISH, 5, 5, 4, 2)
    return saved(deck)


def test_senseless_values_crash_neither_reading_nor_checking():
    data, chance = busy(1), random.Random(1)
    values = [b"", b"0", b"-1", b"1e308", b"-1e308", b"nan", b"x", b"50%"]

    def spoil(parts):
        for part in (SLIDE, "ppt/slideMasters/slideMaster1.xml"):
            parts[part] = re.sub(
                rb'(?<==")-?\d+(?=")', lambda old: chance.choice([old[0]] * 16 + values), parts[part]
            )

    for _ in range(15):
        spoilt = rewritten(data, spoil)
        assert CHINESE in page(spoilt, "a.pptx", part="1").text
        assert inspected(spoilt).summary


def test_ten_times_the_slides_take_no_more_than_ten_times_the_calls():
    def calls(data):
        with cProfile.Profile() as profile:
            assert not flaws(data)
            page(data, "a.pptx")
        return pstats.Stats(profile).total_calls

    few, middling, many = map(busy, (2, 11, 101))
    calls(few)

    assert calls(many) - calls(few) < 11 * (calls(middling) - calls(few)) * 1.02
