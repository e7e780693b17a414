import pytest

from deskhand.documents.word.numerals import numeral
from tests.documents.reading import page
from tests.documents.word.making import built, deleted, para


def level(index, form, pattern, more=""):
    written = f'<numFmt w:val="{form}"/>{more}<lvlText w:val="{pattern}"/>'
    return f'<lvl w:ilvl="{index}"><start w:val="1"/>{written}</lvl>'


def item(depth, num=1, *, text="x", more=""):
    return para(f'<pPr><numPr><ilvl w:val="{depth}"/><numId w:val="{num}"/></numPr>{more}</pPr>', text)


def shown(body, *levels, **parts):
    """Lists 1 and 2 share their count, and list 3 starts it again at 5."""
    own = {1: "", 2: "", 3: '<lvlOverride w:ilvl="0"><startOverride w:val="5"/></lvlOverride>'}
    nums = "".join(f'<num w:numId="{n}"><abstractNumId w:val="0"/>{more}</num>' for n, more in own.items())
    numbering = f'<abstractNum w:abstractNumId="0">{"".join(levels)}</abstractNum>{nums}'
    return page(built(body, numbering=numbering, **parts), "a.docx").text


def labels(*args, **parts):
    return [line.split()[-2] for line in shown(*args, **parts).split("\n") if line.endswith(" x")]


def test_clauses_count_within_their_chapter():
    levels = (
        level(0, "chineseCounting", "第%1章"),
        level(1, "decimal", "%1.%2", "<isLgl/>"),
        level(2, "lowerLetter", "(%3)"),
    )

    found = labels("".join(map(item, (0, 1, 2, 2, 1, 2, 0, 1))), *levels)

    assert found == ["第一章", "1.1", "(a)", "(b)", "1.2", "(a)", "第二章", "2.1"]


def test_lists_of_one_definition_go_on_unless_restarted():
    body = "".join(item(0, num) for num in (1, 2, 3, 3))

    assert labels(body, level(0, "decimal", "%1.")) == ["1.", "2.", "5.", "6."]


def test_a_level_can_count_through_the_whole_document():
    levels = level(0, "upperRoman", "%1"), level(1, "decimal", "§%2", '<lvlRestart w:val="0"/>')

    assert labels("".join(map(item, (0, 1, 0, 1))), *levels) == ["I", "§1", "II", "§2"]


def test_a_deleted_clause_takes_no_number():
    body = item(0) + item(0, text=deleted("gone"), more="<rPr><del/></rPr>") + item(0)

    assert labels(body, level(0, "decimal", "%1.")) == ["1.", "2."]


def test_a_number_comes_through_styles_even_if_they_are_based_on_each_other():
    styles = (
        '<style w:styleId="a"><basedOn w:val="b"/></style>'
        '<style w:styleId="b"><basedOn w:val="a"/><pPr><numPr><numId w:val="1"/></numPr></pPr></style>'
    )
    body = para('<pPr><pStyle w:val="a"/></pPr>', "x") * 2

    assert labels(body, level(0, "decimal", "%1."), styles=styles) == ["1.", "2."]


def test_an_unknown_format_is_owned_up_to():
    assert "Lists in hebrew1 are shown with digits." in shown(item(0), level(0, "hebrew1", "%1."))


@pytest.mark.parametrize(
    ("number", "form", "written"),
    [
        (28, "lowerLetter", "bb"),
        (1994, "upperRoman", "MCMXCIV"),
        (112, "ordinal", "112th"),
        (12, "chineseCountingThousand", "十二"),
        (105, "chineseCountingThousand", "一百零五"),
        (20, "chineseLegalSimplified", "贰拾"),
        (3, "ideographTraditional", "丙"),
        (21, "decimalEnclosedCircle", "21"),
    ],
)
def test_numerals(number, form, written):
    assert numeral(number, form) == written
