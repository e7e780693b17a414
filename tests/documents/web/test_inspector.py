import io

import pytest

from deskhand.documents.document import Document
from deskhand.documents.web.inspector import inspect


def inspected(html: str):
    return inspect(Document("a.html", io.BytesIO(html.encode())))


@pytest.mark.parametrize("html", ["<title>Report</title><div> </div>", "<p hidden>a</p><script></script>"])
def test_a_page_that_shows_nothing_is_empty(html):
    assert [flaw.what for flaw in inspected(html).flaws] == ["The page is empty: it shows nothing."]


@pytest.mark.parametrize("html", ["<svg><rect/></svg>", "<img alt='' src='data:image/png;base64,AA'>"])
def test_a_drawing_is_not_empty(html):
    assert inspected(html).flaws == ()


def test_a_map_that_is_all_script_is_not_empty_but_needs_the_internet():
    import folium

    found = inspected(folium.Map([31.2, 121.5]).get_root().render())

    assert found.flaws == ()
    assert "It needs the internet" in found.notes[0]


def test_placeholders_count_only_where_they_are_seen():
    found = inspected("<p>Dear {{name}},</p><script>t = '{{row}}'</script><p>Write <code>{{x}}</code>.")

    assert [(str(flaw), flaw.excusable) for flaw in found.flaws] == [
        ("in 'Dear {{name}},': The placeholder '{{name}}' was left in.", True)
    ]


def test_local_files_and_a_missing_charset_are_noted():
    found = inspected(
        "<p>图<img src=chart.png><a href='C:\\a.xlsx'>a</a><a href='#top'>b</a>"
        "<a href='mailto:a@example.com'>c</a>"
    )

    assert found.flaws == ()
    assert found.notes[0].endswith("must go with it: chart.png, C:\\a.xlsx.")
    assert '<meta charset="utf-8">' in found.notes[1]


@pytest.mark.parametrize(
    ("label", "codec", "flaws"),
    [("utf-8", "gbk", 1), ("gb2312", "utf-8", 1), ("gb2312", "gbk", 0), ("UTF8", "utf-8", 0)],
)
def test_a_page_saved_in_another_encoding_than_it_names_would_be_garbled(label, codec, flaws):
    data = f"<meta charset={label}><p>请把发票寄给财务部。".encode(codec)

    assert len(inspect(Document("a.html", io.BytesIO(data))).flaws) == flaws
