import pytest

from deskhand.core.errors import DeskhandError
from deskhand.host.desktop import outline, reaching
from deskhand.host.desktop.chords import Chord, bindings
from deskhand.host.desktop.controls import Box, Control


def control(role, name="", *states, keys="", inside=(), **more):
    return Control(
        name, role, name, states=frozenset(states), shortcuts=bindings(keys), children=[*inside], **more
    )


FIELD, AREA = (
    control("textbox", "", "focused", "editable"),
    control("textbox", "", "focused", "editable", "multiline"),
)
CELL = control("cell", "A1", "focused", "editable")
TOOLBAR = control("toolbar", inside=[control("button", "Delete Decimal Place")])


@pytest.mark.parametrize(
    ("controls", "key", "reached"),
    [
        ([FIELD, control("button", "取消"), control("button", "支付")], "Return", "支付"),
        ([FIELD, control("button", "Find", "default"), control("button", "Delete")], "Enter", "Find"),
        ([FIELD, control("button", "Delete", "disabled")], "Enter", None),
        ([AREA, control("button", "Delete")], "Enter", None),
        ([AREA, control("button", "发送(S)")], "Enter", "发送(S)"),
        ([AREA, control("button", "Send")], "Shift+Enter", None),
        ([AREA, control("button", "Send", keys="<Alt>s")], "alt+S", "Send"),
        ([CELL, TOOLBAR], "Enter", None),
        ([FIELD, control("button", "Pay")], "Space", None),
        ([control("button", "Pay", "focused")], " ", "Pay"),
        (
            [control("text", "删除 3 个文件？"), control("button", "是(Y)", "default")],
            "Enter",
            "是(Y) (删除 3 个文件？)",
        ),
    ],
)
def test_which_control_a_key_reaches(controls, key, reached):
    root = control("dialog", inside=controls)

    path = reaching.by_key(root, None, Chord.of(key), reaching.focus(root))

    assert (path and reaching.called(path)) == reached


@pytest.mark.parametrize("text", ["", "Control", "Control+", "a+b", "Hello", "F13", "\x07"])
def test_what_is_no_key_is_refused(text):
    with pytest.raises(DeskhandError, match="not one key"):
        Chord.of(text)


def test_a_sheet_is_shown_as_far_as_its_first_free_row():
    cells = [
        Control(
            f"/{column}{row}",
            "cell",
            f"{column}{row}",
            "x" * (row < 2 and n < 2),
            box=Box(n * 80, row * 20, 80, 20),
        )
        for row in range(1, 30)
        for n, column in enumerate("ABCD")
    ]

    lines = outline.lines(control("table", inside=cells), lambda each: "e")

    assert [*lines.values()] == [
        '- row: A1 "x" [ref=e] | B1 "x" [ref=e]',
        '- row: A2 "" [ref=e] | B2 "" [ref=e]',
    ]
