import io
import re
import zipfile

import docx
import pytest

from deskhand.core.errors import DeskhandError
from deskhand.core.tokens import estimate
from deskhand.documents.document import Document
from deskhand.documents.read import passages
from tests.documents.packing import zipped
from tests.documents.reading import page
from tests.documents.word.making import (
    built,
    deleted,
    edge,
    field,
    para,
    picture,
    run,
    saved,
    table,
    text_box,
)
from tests.public import public_file

TURN = "<r><lastRenderedPageBreak/></r>"
BREAK = '<r><br w:type="page"/></r>'


def lines(data, **wanted):
    return page(data, "a.docx", **wanted).text.split("\n")[1:-2]


def found(data):
    return list(passages(Document("a.docx", io.BytesIO(data)), parsers=True))


def test_addresses_are_those_of_python_docx():
    document = docx.Document()
    document.add_heading("季度报告", 2)
    document.add_paragraph()
    grid = document.add_table(3, 3)
    grid.cell(0, 0).merge(grid.cell(0, 1)).text = "合计"
    grid.cell(1, 0).merge(grid.cell(2, 0)).text = "华东"
    grid.cell(2, 2).text = "a|b\nc"
    document.add_paragraph("First", "List Number")
    document.add_paragraph("Point", "List Bullet")
    document.add_picture(picture())
    document.sections[0].header.paragraphs[0].text = "机密"

    assert lines(saved(document)) == [
        "[header] 机密",
        "¶0 ## 季度报告",
        "[table 0: 3 x 3]",
        "0| 合计 | ← |  |",
        "1| 华东 |  |  |",
        "2| ↑ |  | a\\|b<br>c |",
        "¶2 1. First",
        "¶3 - Point",
        "¶4 [picture]",
    ]


@pytest.mark.parametrize(
    ("xml", "shown"),
    [
        (deleted("30") + f'<ins w:author="Wu">{run("60")}</ins>', "[deleted by Li: 30][inserted by Wu: 60]"),
        (run("a", '<b/><rPrChange w:author="Wu"/>'), "[reformatted by Wu: a]"),
        ('<pPr><rPr><del w:author="Wu"/></rPr></pPr>' + run("a"), "a [end of paragraph deleted by Wu]"),
        (run("a", "<vanish/>") + run("b", '<vanish w:val="0"/>'), "[hidden: a]b"),
        (run("10") + run("3", '<vertAlign w:val="superscript"/>'), "10^(3)"),
        (run("old", "<strike/>"), "~~old~~"),
        (f'<hyperlink r:id="web">{run("si")}{run("te")}</hyperlink>', "[site](https://example.com/a)"),
        (field('HYPERLINK "https://example.com"', "site") + run("!"), "[site](https://example.com)!"),
        (field("REF _Ref1", "Table 2"), "Table 2"),
        (field("PAGE"), "[field PAGE]"),
        ('<fldSimple w:instr="NUMPAGES"/>', "[field NUMPAGES]"),
        (edge("begin") + field("MERGEFIELD x") + edge("separate") + run("Sir") + edge("end"), "Sir"),
        (
            '<r><fldChar w:fldCharType="begin"><ffData>'
            "<checkBox><checked/></checkBox></ffData></fldChar></r>",
            "☒",
        ),
        ('<r><sym w:font="Wingdings" w:char="F0FE"/></r>', "☑"),
        (run("R\uf0a3", '<rFonts w:ascii="Wingdings 2"/>') + run("R"), "☑☐R"),
        (
            f"<m:oMath><m:f><m:num>{run('a+b')}</m:num><m:den>{run('2')}</m:den></m:f></m:oMath>",
            "[equation: (a+b)/2]",
        ),
        (
            f'<sdt><sdtPr><alias w:val="Client"/></sdtPr><sdtContent>{run("Acme")}</sdtContent></sdt>',
            '[control "Client": Acme]',
        ),
    ],
)
def test_text_is_shown_as_a_person_sees_it(xml, shown):
    assert lines(built(para(xml))) == [f"¶0 {shown}"]


def test_notes_comments_and_text_boxes_follow_their_paragraph_once():
    commented = f'<commentRangeStart w:id="1"/>{run("30 days")}<commentRangeEnd w:id="1"/>'
    marks = '<r><commentReference w:id="1"/><footnoteReference w:id="7"/></r>'
    data = built(
        para("Pay in ", commented, marks, text_box("Draft")) + para("Next"),
        footnotes=f'<footnote w:id="7">{para("Working days.")}</footnote>',
        comments=f'<comment w:id="1" w:author="王"><p w:paraId="A">{run("太短")}</p></comment>',
        commentsExtended='<commentEx w:paraId="A" w:done="1"/>',
    )

    assert lines(data) == [
        "¶0 Pay in 30 days[footnote 1]",
        '[comment by 王 on "30 days", resolved] 太短',
        "[footnote 1] Working days.",
        "[text box] Draft",
        "¶1 Next",
    ]


def test_a_nested_table_stands_below_its_row():
    inner = f"<tc>{table(['x', 'y'])}<p/></tc>"

    assert lines(built(table(["a", inner]))) == [
        "[table 0: 1 x 2]",
        "0| a | [table below] |",
        "[table in table 0, row 0, column 1: 1 x 2]",
        "  0| x | y |",
    ]


def test_a_block_control_takes_no_paragraph_number():
    data = built(f"<sdt><sdtContent>{para('Contents')}</sdtContent></sdt>{para('Text')}")

    assert lines(data)[1:] == ["Contents", "[end of control]", "¶0 Text"]
    assert docx.Document(io.BytesIO(data)).paragraphs[0].text == "Text"


@pytest.mark.parametrize(("switch", "shown"), [("<titlePg/>", ["[first-page header] Cover"]), ("", [])])
def test_a_first_page_header_is_shown_only_when_in_use(switch, shown):
    section = f'<sectPr><headerReference w:type="first" r:id="header"/>{switch}</sectPr>'

    assert lines(built(para("a") + section, header=para("Cover"))) == [*shown, "¶0 a"]


def test_a_chart_is_named_with_its_values():
    series = "<ser><tx><v>销售</v></tx><cat><pt><v>Q1</v></pt></cat><val><pt><v>5</v></pt></val></ser>"
    data = built(
        para('<r><drawing><graphicData><chart r:id="chart"/></graphicData></drawing></r>'),
        chart=f'<chart><plotArea><barChart><barDir val="col"/>{series}</barChart></plotArea></chart>',
    )

    assert lines(data) == ["¶0 [column chart]", "  |  | Q1 |", "  | 销售 | 5 |"]


def test_recorded_pages_are_marked_and_can_be_chosen():
    data = built(para("a") + para(TURN, "b", BREAK) + para(TURN, "c"))

    assert lines(data) == ["[Page 1]", "¶0 a", "[Page 2]", "¶1 b[page break]", "[Page 3]", "¶2 c"]
    assert page(data, "a.docx", part="3").text.startswith("[Page 3]\n¶2 c\n\n")
    with pytest.raises(DeskhandError, match="has 3 pages"):
        page(data, "a.docx", part="4")


def test_pages_that_are_not_recorded_are_not_guessed():
    data = built(para("a", BREAK) + para("b"))

    assert lines(data) == ["¶0 a[page break]", "¶1 b"]
    with pytest.raises(DeskhandError, match="does not record where its pages break"):
        page(data, "a.docx", part="2")


def test_the_outline_and_search_give_offsets_that_lead_there():
    heading = '<pPr><outlineLvl w:val="0"/></pPr>'
    data = built(
        "".join(para(heading, f"Part {n}") + para("word " * 450) + table([f"cell {n}"]) for n in range(9))
    )

    first = page(data, "a.docx", tokens=2000).text
    outlined = int(re.search(r"# Part 8 \(line (\d+)\)", first)[1])
    place = next(each.place for each in found(data) if each.text == "cell 8")

    assert estimate(first) <= 2000
    assert page(data, "a.docx", offset=outlined).text.startswith("¶16 # Part 8\n")
    assert place.endswith("(table 8, row 0, column 0)")
    assert page(data, "a.docx", offset=int(place.split()[1])).text.startswith("0| cell 8 |")


def test_a_search_sees_the_finished_phrase_and_says_what_is_deleted():
    data = built(para("Pay in ", deleted("30"), f"<ins>{run('60')}</ins>", " days"))

    assert found(data) == [
        ("line 1 (paragraph 0)", "Pay in 60 days"),
        ("line 1 (paragraph 0, deleted)", "30"),
    ]


def test_a_strict_document_reads_like_any_other():
    with zipfile.ZipFile(io.BytesIO(built(para(f'<hyperlink r:id="web">{run("a")}</hyperlink>')))) as archive:
        pattern = rb"schemas.openxmlformats.org/(wordprocessingml|officeDocument)/2006"
        files = {
            name: re.sub(pattern, rb"purl.oclc.org/ooxml/\1", archive.read(name))
            for name in archive.namelist()
        }

    assert lines(zipped(files)) == ["¶0 [a](https://example.com/a)"]


def nested(depth):
    return built("<tbl><tr><tc>" * depth + para("deep") + "</tc></tr></tbl>" * depth)


def test_nesting_is_read_up_to_a_limit_and_refused_past_it():
    assert lines(nested(38), tokens=50_000)[-1].endswith("0| deep |")
    with pytest.raises(DeskhandError, match="more than 120 deep"):
        lines(nested(40))


def test_a_damaged_part_is_named():
    with pytest.raises(DeskhandError, match=r"word/document\.xml is not valid XML"):
        lines(built("<p>R&D</p>"))


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("test.docx", "¶8 ## d666f1f7-46cb-42bd-9a39-9a39cf2a509f"),
        ("test.docx", "2| 13 | 14 | 49e168b7-d2ae-407f-a055-2167576f39a1 | 15 | 16 | 17 |"),
        ("test.docx", "¶14 [picture: 图形用户界面"),
        ("test_with_comment.docx", "] This is a test comment. 12df-321a"),
        ("test_with_comment.docx", "] Yet another comment in the doc. 55yiyi-asd09"),
    ],
)
def test_public_documents_show_their_content(name, shown):
    assert shown in page(public_file(f"markitdown/{name}").read_bytes(), name).text


def test_public_documents_have_every_paragraph_where_python_docx_does():
    paths = list(public_file("").rglob("*.docx"))

    assert len(paths) >= 6
    for path in paths:
        texts = {place.partition("(")[2]: "".join(text.split()) for place, text in found(path.read_bytes())}
        assert lines(path.read_bytes())
        for index, paragraph in enumerate(docx.Document(path).paragraphs):
            for each in paragraph.runs:
                assert "".join(each.text.split()) in texts.get(f"paragraph {index})", ""), (path.name, index)
