import pytest

from deskhand.core.marks import Mark
from deskhand.host.desktop import marking
from deskhand.host.desktop.controls import Box, Control, Window


def titled(title):
    return marking.title_of(Window("", "editor", 1, title, Box()), None, "/home/lee/work")


def window_with(*rows):
    """Each row ends in a button."""
    lines = [
        Control("", "row", children=[*(Control("", "cell", text) for text in row), button_cell()])
        for row in rows
    ]
    return Control("", "window", children=[Control("", "table", children=lines)])


def button_cell():
    return Control("", "cell", children=[Control("", "button", "Pay")])


@pytest.mark.parametrize(
    ("title", "same"),
    [
        ("*/home/lee/work/a.txt - Editor", True),
        ("a.txt* - Editor", True),
        ("● a.txt - Editor", True),
        ("a.txt (modified) - Editor", True),
        ("/home/lee/other/a.txt - Editor", False),
        ("/mnt/home/lee/work/a.txt - Editor", False),
        ("data.txt - Editor", False),
        ("a.txt - Editor 2", False),
    ],
)
def test_a_title_is_the_same_saved_or_not_and_in_any_workspace(title, same):
    assert marking.same_title("a.txt - Editor", titled(title)) is same


def test_only_a_new_documents_number_is_ignored():
    assert marking.same_title("Untitled 1 - Editor", "Untitled 12 - Editor")
    assert not marking.same_title("Invoice 1 - Editor", "Invoice 12 - Editor")


def test_a_row_is_named_by_as_many_cells_as_it_takes_and_not_by_its_place():
    root = window_with(("1", "Lee", "March"), ("2", "Lee", "April"), ("3", "Kim", "April"))
    marks = [marking.mark_of(path, "Bills") for path in root.paths() if path[-1].role == "button"]
    assert [mark.row for mark in marks] == [("Lee", "March"), ("Lee", "April"), ("Kim",)]

    other = window_with(
        ("1", "Kim", "May"), ("2", "Lee", "April"), ("3", "Kim", "June"), ("4", "Leech", "March")
    )
    assert [len(marking.matches(other, mark)) for mark in marks] == [0, 1, 2]
    assert not marking.matches(other, Mark("button", "Pa", ("Bills",), ("April",)))


def test_a_text_in_another_column_does_not_name_the_row():
    shown = window_with(("Lee", "Kim"), ("Kim", "Ann"))
    lee, kim = (marking.mark_of(path, "Staff") for path in shown.paths() if path[-1].role == "button")
    assert (kim.row, kim.columns) == (("Kim",), ("column 1",))

    assert not marking.matches(window_with(("Bo", "Lee")), lee)
