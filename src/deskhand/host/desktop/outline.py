"""A window's controls as the model reads them."""

import json
import zlib
from collections.abc import Callable, Iterator
from itertools import groupby, pairwise

from deskhand.core import tokens
from deskhand.core.wording import clipped
from deskhand.host.desktop.controls import ADDRESS, PRESSABLE, Control

Lines = dict[str, str]
"""By the key of the control that each is about."""
RefOf = Callable[[Control], str]

_NO_REF = ("text", "image", "status", "progress", "menubar", "toolbar", "group", "row")
_FIELDS = ("textbox", "password", "combobox", "slider")
_SHOWN_STATES = ("checked", "selected", "expanded", "disabled", "focused", "default")
_LONGEST_NAME, _LONGEST_VALUE, _MOST_ITEMS = 300, 1500, 40
_LONGEST_SHOWN = 20_000


def tidy(control: Control) -> None:
    """Toolkits list controls in the order of their making, and often leave a field's label beside it."""
    children = control.children
    for each in children:  # A list is often named by its choice.
        if each.role == "combobox" and not each.value and each.name in _choices(each):
            each.name, each.value = "", each.name
    if control.role in ("group", "window", "dialog") and all(each.box.width > 0 for each in children):
        children.sort(key=lambda each: (each.box.middle[1] // 12, each.box.x))
    for label, field in pairwise(children):
        if label.role == "text" and field.role in _FIELDS and not field.name:
            field.name = label.name
    if control.role == "item" and not control.name:
        control.name = " ".join(each.name for each in control.all() if each.role == "text")
    if control.role == "group" and not any(
        each.role in (*_FIELDS, "radio", "checkbox") for each in _near(control)
    ):
        control.name = ""  # A name for the layout, which only a form's part is worth.
    for child in children:
        tidy(child)


def _choices(box: Control) -> list[str]:
    return [each.name for each in box.all() if each.role in ("menuitem", "item") and each.name]


def _near(group: Control) -> Iterator[Control]:
    for each in group.children:
        yield from _near(each) if each.role == "group" and not each.name else [each]


def has_controls(root: Control | None) -> bool:
    return bool(
        root
        and any(
            each.role in (*PRESSABLE, *_FIELDS, "menu", "cell", "terminal", "item") for each in root.all()
        )
    )


def lines(control: Control, ref_of: RefOf) -> Lines:
    return dict(_below(control, ref_of, 0))


def whole(control: Control, ref_of: RefOf) -> list[str]:
    """One control with all its text."""
    return [
        _line(control, ref_of, value=False),
        *control.value.splitlines(),
        *lines(control, ref_of).values(),
    ]


def menus(root: Control) -> list[str]:
    tops = (menu for bar in root.all() if bar.role == "menubar" for menu in bar.children)
    return [f"Menu {menu.name}: {items(menu)}" for menu in tops if menu.children]


def items(menu: Control) -> str:
    names = [
        each.name + (" >" if each.role == "menu" or each.children else "")
        for each in menu.children
        if each.name
    ]
    return " | ".join(names[:_MOST_ITEMS]) + (" | …" if len(names) > _MOST_ITEMS else "")


def changes(before: Lines, after: Lines) -> list[str]:
    gone = [f"gone: {_bare(line)}" for key, line in before.items() if key not in after]
    fresh = ((key, line) for key, line in after.items() if before.get(key) != line)
    found = [f"{'now' if key in before else 'new'}: {_bare(line)}" for key, line in fresh]
    return [*found, *(gone if len(gone) <= 8 else [*gone[:5], f"gone: {len(gone) - 5} more"])]


def page(rows: list[str], offset: int, room: int) -> str:
    shown: list[str] = []
    for row in rows[offset - 1 :]:
        if (room := room - tokens.estimate(row) - 1) < 0 and shown:
            onward = f"desktop_look with offset={offset + len(shown)}, or with `find`"
            return "\n".join([*shown, f"[{len(rows) - offset + 1 - len(shown):,} more lines: {onward}.]"])
        shown.append(row)
    return "\n".join(shown) or f"[There are only {len(rows)} lines.]"


def contents(root: Control) -> str:
    """What a person has to see before confirming."""
    rows = []
    for each in root.showing():
        if each.role == "password":
            rows.append(f"{each.name or 'password'}: ••••")
        elif each.role in _FIELDS and each.value:
            rows.append(f"{each.name}: {each.value}" if each.name else each.value)
        elif each.role != "tab" and each.states & {"checked", "selected"} and (each.name or each.value):
            rows.append(f"✓ {each.name or each.value}")
        elif root.role == "dialog" and each.role == "text" and not _labels(each, root):
            rows.append(each.name or each.value)
    if len(text := "\n".join(filter(None, rows))) <= _LONGEST_SHOWN:
        return text
    return f"{clipped(text, _LONGEST_SHOWN)} ({zlib.crc32(text.encode(errors='replace')):08x})"


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _labels(text: Control, root: Control) -> bool:
    return any(each.role in _FIELDS and each.name == text.name for each in root.all())


def _below(parent: Control, ref_of: RefOf, depth: int) -> Iterator[tuple[str, str]]:
    indent, blank = "  " * depth, _blank_cells(parent)
    for (cells, _), run in groupby(parent.children, lambda c: (c.role in ("cell", "header"), c.box.y)):
        if cells:
            row = [each for each in run if each.key not in blank]
            if row:
                yield row[0].key, f"{indent}- row: {' | '.join(_cell(each, ref_of) for each in row)}"
            continue
        for each in run:
            if _says_nothing(each, parent):
                yield from _below(each, ref_of, depth)
            elif each.role == "combobox":
                choices = _choices(each)
                yield (
                    each.key,
                    f"{indent}- {_line(each, ref_of)} choices: {' | '.join(choices[:_MOST_ITEMS])}",
                )
                yield from (
                    (c.key, f"{indent}  - {_line(c, ref_of)}") for c in each.all() if c.role == "textbox"
                )
            elif "hidden" not in each.states:
                yield each.key, f"{indent}- {_line(each, ref_of)}"
                yield from _below(each, ref_of, depth + 1)


def _says_nothing(control: Control, parent: Control) -> bool:
    if control.role in ("menubar", "toolbar") or (parent.role == "menubar" and not control.children):
        return True
    if control.role not in _NO_REF and (control.role != "tab" or control.name):
        return False
    repeats = control.name in ("", parent.name) or any(
        each.role in _FIELDS and each.name == control.name for each in parent.children
    )
    return repeats and not control.value and "cut" not in control.states


def _line(control: Control, ref_of: RefOf, *, value: bool = True) -> str:
    parts = [control.role, quoted(clipped(control.name, _LONGEST_NAME)) if control.name else ""]
    parts += [f"[{state}]" for state in _SHOWN_STATES if state in control.states]
    parts += ["[only what is in view]" if "cut" in control.states else ""]
    parts += ["" if control.role in _NO_REF else f"[ref={ref_of(control)}]"]
    line = " ".join(filter(None, parts))
    if not (value and control.value):
        return line
    if len(text := control.value) <= _LONGEST_VALUE:
        return f"{line}: {quoted(text)}"
    start, end = text[: _LONGEST_VALUE * 2 // 3], text[-_LONGEST_VALUE // 3 :]
    return f"{line}: {quoted(start)} … {quoted(end)} [{len(text):,} characters; look at this ref for all]"


def _blank_cells(table: Control) -> set[str]:
    """Those to the right of all that is filled in, and below the first free row."""
    cells = [each for each in table.children if is_of_a_sheet(each)]
    filled = [each.box for each in cells if cell_text(each)] or [each.box for each in cells[:1]]
    if not filled:
        return set()
    right, bottom = max(box.x for box in filled), max(box.y + box.height * 3 // 2 for box in filled)
    return {
        each.key
        for each in cells
        if (each.box.x > right or each.box.y > bottom) and "focused" not in each.states
    }


def is_of_a_sheet(cell: Control) -> bool:
    return cell.role == "cell" and bool(ADDRESS.fullmatch(cell.name)) and cell.key.endswith(f"/{cell.name}")


def cell_text(cell: Control) -> str:
    if is_of_a_sheet(cell):
        return cell.value
    texts = (text for each in cell.all() for text in (each.name, each.value))
    return " ".join(dict.fromkeys(filter(None, texts)))


def _cell(cell: Control, ref_of: RefOf) -> str:
    states = "".join(f" [{state}]" for state in ("checked", "selected", "focused") if state in cell.states)
    address = f"{cell.name} " if is_of_a_sheet(cell) else ""
    return f"{address}{quoted(clipped(cell_text(cell), _LONGEST_NAME))}{states} [ref={ref_of(cell)}]"


def _bare(line: str) -> str:
    return line.lstrip().removeprefix("- ")
