import pytest
from PIL import Image
from pypdf.annotations import Highlight, Text
from pypdf.generic import ArrayObject, FloatObject, NameObject, TextStringObject
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader

from deskhand.core.errors import DeskhandError
from deskhand.core.tokens import estimate
from deskhand.documents.document import Passage
from deskhand.documents.pdf import reader
from tests.documents.pdf.making import SONG, document, edited, following, lines, made, text, written
from tests.documents.reading import page
from tests.public import public_file


def test_pages_are_marked_and_chosen_by_part():
    data = made("one", "two", "three", "four")

    assert page(data, "a.pdf", part="2-3").text == (
        '[Page 2]\ntwo\n[Page 3]\nthree\n[Pages 2-3 of 4. Read on with part="4".]'
    )
    assert text(data).endswith("four\n[Pages 1-4 of 4. End of file.]")
    assert list(reader.passages(document(data)))[2] == Passage("page 3", "three")


@pytest.mark.parametrize("part", ["0", "3", "2-1", "Sheet1", "9" * 5000])
def test_a_page_that_is_not_there_is_refused(part):
    with pytest.raises(DeskhandError, match="has 2 pages"):
        text(made("one", "two"), part)


@pytest.mark.parametrize(("tokens", "limit"), [(300, None), (900, None), (8000, 7)])
def test_following_the_footers_gives_every_line_once(tokens, limit):
    pages = [
        [f"line {line} of sheet {sheet} " + "word " * 8 + "end" for line in range(30)] for sheet in range(4)
    ]
    data, place, seen = made(*map("\n".join, pages)), (None, None), []

    while place:
        shown = text(data, *place, limit, tokens)
        assert estimate(shown) <= tokens
        seen += [line for line in shown.splitlines() if not line.startswith("[")]
        place = following(shown)

    assert seen == [line for sheet in pages for line in sheet]


def test_only_the_pages_shown_are_parsed(monkeypatch):
    parsed, real = [], reader.leaf_of
    monkeypatch.setattr(reader, "leaf_of", lambda *given: parsed.append(given[1]) or real(*given))

    shown = text(made(*["word " * 15] * 2000), tokens=400)

    assert following(shown) == (f"{len(parsed)}-2000", 1)
    assert len(parsed) < 20


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_a_turned_page_reads_as_an_upright_one(angle):
    def turned(canvas):
        canvas.translate(300, 300)
        canvas.rotate(angle)
        canvas.translate(-300, -300)
        written("Item\tIn\tOut\nRent\t\t900")(canvas)

    expected = ["| Item | In | Out |", "| Rent | | 900 |"]
    data = made(turned, size=(600, 600))

    assert lines(data) == lines(edited(data, lambda pdf: pdf.pages[0].rotate(angle))) == expected


def test_a_watermark_stays_out_of_the_text():
    def draw(canvas):
        written("Total 500")(canvas)
        canvas.translate(50, 730)
        canvas.rotate(40)
        canvas.drawString(0, 0, "DRAFT 1")

    assert lines(made(draw)) == ["Total 500", "[Slanted text: DRAFT 1]"]


def test_text_printed_twice_for_bold_is_read_once():
    def draw(canvas):
        for shift in (0, 0.4, 0.9):
            canvas.drawString(40 + shift, 700, "Fill 1100 will")
            for at, character in enumerate("1100"):
                canvas.drawString(40 + shift + at * 6.7, 650, character)

    assert lines(made(draw)) == ["Fill 1100 will", "1100"]


def test_spread_chinese_has_no_spaces():
    def draw(canvas):
        canvas.setFont(SONG, 12)
        for at, character in enumerate("季度销售报告"):
            canvas.drawString(40 + at * 17, 700, character)
        canvas.drawString(40, 680, "张三 李四")

    assert lines(made(draw)) == ["季度销售报告", "张三 李四"]


def test_chinese_set_downwards_is_read_from_the_right():
    def draw(canvas):
        canvas.setFont(SONG, 12)
        for column, verse in enumerate(["床前明月光", "疑是地上霜"]):
            for at, character in enumerate(verse):
                canvas.drawString(400 - column * 20, 700 - at * 12, character)

    assert lines(made(draw)) == ["床前明月光", "疑是地上霜"]


def test_form_fields_stand_beside_their_labels():
    def draw(canvas):
        written("Name\n\nMember\n\nCity")(canvas)
        canvas.acroForm.textfield(name="f1", value="Ann Lee", x=150, y=745, height=16)
        canvas.acroForm.checkbox(name="f2", checked=True, x=150, y=707, size=16)
        options = [("Beijing", "BJ"), ("Shanghai", "SH")]
        canvas.acroForm.choice(name="f3", value="SH", options=options, x=150, y=668, height=16)

    assert lines(made(draw)) == [
        "| Name | [field f1: Ann Lee] |",
        "| Member | [field f2: ticked] |",
        "| City | [field f3: Shanghai] |",
    ]


def test_comments_bookmarks_attachments_links_and_pictures_are_told():
    def draw(canvas):
        written("Pay within 30 days")(canvas)
        canvas.drawImage(ImageReader(Image.linear_gradient("L")), 40, 400, 100, 100)
        canvas.linkURL("https://example.com/terms", (40, 400, 140, 500))

    def change(pdf):
        note = Text(rect=(0, 0, 20, 20), text="太长了")
        note[NameObject("/T")] = TextStringObject("Li")
        corners = ArrayObject(map(FloatObject, (99, 762, 145, 762, 99, 746, 145, 746)))
        pdf.add_annotation(0, note)
        pdf.add_annotation(0, Highlight(rect=(99, 746, 145, 762), quad_points=corners))
        pdf.add_outline_item(
            title="Fees", page_number=1, parent=pdf.add_outline_item(title="Terms", page_number=0)
        )
        pdf.add_attachment("发票.xml", b"<a/>")

    shown = text(edited(made(draw, "two"), change))

    assert "[Bookmarks: Terms (page 1); > Fees (page 2)]" in shown
    assert "1 attachment" in shown and "发票.xml" in shown
    assert "[Page 1, with 1 picture]" in shown
    assert "[Comment by Li: 太长了]\n[Highlight on '30 days']\n[Links: https://example.com/terms]" in shown


def test_only_the_first_links_of_a_page_are_spelled_out():
    def draw(canvas):
        written("Menu")(canvas)
        for n in range(8):
            canvas.linkURL(f"https://example.com/{n}", (0, n, 9, n + 1))

    assert lines(made(draw))[-1].endswith("https://example.com/4 and 3 more]")


def test_text_beyond_the_page_is_said_to_be_left_out():
    shown = lines(made(lambda canvas: (written("Seen")(canvas), canvas.drawString(40, -50, "lost"))))

    assert shown == ["Seen", "[Left out: 4 characters beyond the edge of the page.]"]


def test_only_a_password_to_open_keeps_it_closed():
    assert lines(made("Open", encrypt=StandardEncryption("", "owner", canCopy=0))) == ["Open"]
    with pytest.raises(DeskhandError, match="needs a password"):
        text(made("Closed", encrypt="secret"))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (made("one")[:500], "cut off"),
        (b"%PDF-1.7\nnonsense\n%%EOF", "damaged"),
        (edited(made("one"), lambda pdf: pdf.remove_page(0)), "no pages"),
    ],
    ids=["cut", "damaged", "empty"],
)
def test_a_file_that_does_not_open_is_named_for_its_cause(data, cause):
    with pytest.raises(DeskhandError, match=cause):
        text(data)


SPARSE = "markitdown/SPARSE-2024-INV-1234_borderless_table.pdf"


@pytest.mark.parametrize(
    ("name", "part", "line"),
    [
        (SPARSE, "1", "| Product Code | Location | Expected | Actual | Variance | Status |"),
        (SPARSE, "1", "| | B-07 | | 289 | -23 | |"),
        (SPARSE, "1", "| | | 180 | | -24 | |"),
        (SPARSE, "2", "| SKU-4563 | Software | $120.00 | $18,720.00 | | Critical |"),
        ("markitdown/REPAIR-2022-INV-001_multipage.pdf", "1", "| Paint Labor | 1.5 | 150 | 225 |"),
        ("2-23/Invoice.pdf", "1", "| | | TOTAL DUE | 104.98 |"),
        ("2-23/Invoice_2.pdf", "1", "| 100 | Decorative clay pottery (LG) | 13.00 | 1300.00 |"),
        ("2-35/financial_report.pdf", "1", "| Net income | $ 12,369 | $ 5,709 | 117 % |"),
        ("2-35/survey_report.pdf", "2", "| Participant 30 | 24 | Female | 88.56 | 7.3 |"),
        ("2-7/paper.pdf", "8", "| Deep-Att + PosUnk [32] | | 39.2 | | 1.0 · 10^20 |"),
        ("2-7/paper.pdf", "9", "| big | 6 | 1024 | 4096 | 16 | | | 0.3 | | 300K | 4.33 | 26.4 | 213 |"),
        ("3-2/financial_report.pdf", "1", "Press Release Details"),
        (
            "3-2/financial_report.pdf",
            "1",
            "| Gross margin | 66.8% | 66.1% | 67.1% | Up 0.7 pts | Down 0.3 pts |",
        ),
        ("3-32/car_inventory.pdf", "1", "| | Car ID | Make | Make (Full Name) | Model | Model (Full Name) |"),
        ("3-32/car_inventory.pdf", "1", "| 0 | FD06MTG001 |" + " NaN |" * 6 + " 40326.8 | NaN | Black |"),
        ("3-72/meeting_agenda.pdf", "1", "| 11:30 | Vote on budget | Rowan Murphy |"),
    ],
)
def test_public_files_give_the_values_that_they_show(name, part, line):
    path = name if name.startswith("markitdown") else "officebench/" + name.replace("/", "/testbed/data/")

    assert f"\n{line}" in text(public_file(path).read_bytes(), part)


def test_the_tail_of_an_italic_letter_does_not_close_the_gap_before_it():
    def draw(canvas):
        canvas.setFont("Times-Italic", 12)
        canvas.drawString(40, 700, "one")
        canvas.drawString(40 + canvas.stringWidth("one") + 2.2, 700, "job")

    assert lines(made(draw)) == ["one job"]


def test_the_footer_explains_the_mark_of_a_merged_cell():
    shown = text(public_file("markitdown/REPAIR-2022-INV-001_multipage.pdf").read_bytes(), "1")

    assert "| Customer Information | ← | Vehicle Information | ← |" in shown
    assert "← marks a cell merged" in shown.splitlines()[-1]


def test_a_pdf_is_read_after_what_a_server_put_before_it():
    assert "[Page 1]\none\n" in page(b"HTTP/1.1 200 OK\r\n\r\n" + made("one"), "a.pdf").text
