import io

import pytest
import regex

from deskhand.core.errors import DeskhandError
from deskhand.documents.document import Document, Wanted
from deskhand.documents.edit import replace
from deskhand.documents.read import passages, read
from deskhand.documents.search import matching_lines
from tests.documents.reading import body, page


def seen(html: str) -> list[str]:
    return body(page(html.encode(), "a.html")).splitlines()


def test_structure_is_kept():
    assert seen(
        """<title>Q3</title><h2>Sales &amp;
        costs</h2><p>See <a href="https://example.com/x">the  <b>plan</b></a>.<br>10<sup>3</sup> <del>4</del>
        <ol start=3><li><p>one<ul><li>inner</ul><li>two</ol><blockquote>said</blockquote>
        <pre>a\n  b</pre><img alt="A chart" src="data:image/png;base64,AAAA"><img alt="" src="gap.gif">"""
    ) == [
        "Title: Q3",
        "## Sales & costs",
        "See the plan <https://example.com/x>.",
        "10^(3) ~~4~~",
        "3. one",
        "  - inner",
        "4. two",
        "> said",
        "a",
        "  b",
        "[image: A chart]",
    ]


@pytest.mark.parametrize(
    "unseen",
    [
        "<script>x</script><style>x</style><template>x</template><!-- x --><input type=hidden value=x>",
        "<i hidden>x</i><i style='color:red; DISPLAY : none'><b>x</b></i><dialog>x</dialog>",
        "<style>/**/b,.a.b {display:none} #c {visibility:hidden}</style><i class='b a'>x</i><i id=c>x</i>",
        "<style>i {display:none !important}</style><i style='display:inline'>x</i>",
    ],
)
def test_what_a_browser_does_not_show_is_left_out(unseen):
    assert seen(f"<div>a{unseen}b</div>") == ["ab"]


@pytest.mark.parametrize(
    "style",
    [
        ".tab.on {display:block} .tab {display:none}",
        "@media print { .tab {display:none} }",
        ".menu .tab {display:none}",
        ".tab {display:none} body > .tab {display:block}",
        ".tab {display:none} @media (min-width: 600px) { .tab {display:block} }",
        ".tab::after {display:none} body {display:none}",
    ],
)
def test_a_rule_that_does_not_win_hides_nothing(style):
    assert seen(f"<style>{style}</style><p class='tab on'>shown") == ["shown"]


def test_hidden_text_is_counted_in_the_footer():
    assert "Left out: 1 hidden element with text." in page(b"<p hidden>a<p hidden></p>b", "a.html").text


def test_spanned_cells_keep_the_others_in_their_columns():
    assert seen(
        """<table><caption>Sales</caption><tr><th rowspan=2>Region<th colspan=2>2026<th rowspan=0>Note
        <tr><th>Q1<th>Q2<tr><td>a|b<td><td>1<br>2</table>"""
    ) == ["Sales", "| Region | 2026 | ← | Note |", "| ↑ | Q1 | Q2 | ↑ |", "| a\\|b |  | 1 ¶ 2 | ↑ |"]


def test_a_table_that_only_arranges_the_page_is_no_table():
    html = "<table><tr><td><h1>Bill</h1><td><table><tr><td>tea<td>3</table></table>"

    assert seen(html) == ["# Bill", "| tea | 3 |"]


def test_careless_markup_loses_nothing():
    html = "<title></title><main>a</main><table><tr><td><div>1<td>2<tr><td>3<td>4</table></html><embed>b"

    assert seen(html) == ["a", "| 1 | 2 |", "| 3 | 4 |", "[embed]b"]


def test_a_form_shows_its_values():
    assert seen(
        """<p>Name <input value="李雷"> <input type=password value=secret><p><input type=checkbox checked>Yes
        <input type=radio>No<p><select><option>A<option selected>B</select><textarea>note</textarea>"""
    ) == ["Name [field: 李雷] [field: ••••]", "[x] Yes [ ] No", "[choice: B][field: note]"]


@pytest.mark.parametrize(("label", "codec", "word"), [("euc-kr", "cp949", "견적"), ("big5", "big5", "報告")])
def test_the_declared_charset_is_honoured(label, codec, word):
    html = f'<meta http-equiv="Content-Type" content="text/html; charset={label}"><p>{word}'

    assert body(page(html.encode(codec), "a.htm")) == f"{word}\n"


def test_the_source_is_searched_read_and_edited_without_a_parser():
    data = b"<h1>Hi</h1>\n<script>\nlet total = 1\n</script>\n"

    assert 'part="source"' in page(data, "a.html").text
    assert list(matching_lines(io.BytesIO(data), regex.compile("total"), ())) == [(3, "let total = 1")]
    assert read(Document("a.html", io.BytesIO(data)), Wanted(500, "source", 3, 1)).text == (
        'let total = 1\n\n[Lines 3-3 of 4. Read on with part="source", offset=4.]'
    )
    assert replace("a.html", data, "= 1", "= 2", ()) == data.replace(b"= 1", b"= 2")


def test_passages_are_what_is_seen():
    document = Document("a.html", io.BytesIO(b"<p>a<p>to<b>tal</b>"))

    assert list(passages(document, parsers=True)) == [("line 1", "a"), ("line 2", "total")]


@pytest.mark.parametrize("html", ["", "<!-- a -->", "<script>draw()</script>"])
def test_a_page_with_no_text_says_so(html):
    assert page(html.encode(), "a.html").text.startswith("[a.html has no text.")


@pytest.mark.parametrize(
    ("html", "said"),
    [
        ("<font>a" * 3000, "nested more than 2,048 deep"),
        ("<table>" + "<tr><td colspan=1000 rowspan=0>a<td>b" * 100, "merged cells cover more than"),
    ],
    ids=["deep", "spanned"],
)
def test_a_page_past_a_limit_is_refused_and_not_cut(html, said):
    with pytest.raises(DeskhandError, match=f'{said}.*part="source"'):
        seen(html)


def test_a_wrong_part_names_the_right_one():
    with pytest.raises(DeskhandError, match="Nearest: 'source'"):
        page(b"<p>a", "a.html", part="Source")


def test_a_character_cut_in_half_spoils_only_itself():
    shown = page("<meta charset=gbk><p>财务部<p>发".encode("gbk")[:-1] + b"<p>end", "a.html")

    assert body(shown).splitlines() == ["财务部", "\ufffd", "end"]
    assert "bytes that are not valid" in shown.text
