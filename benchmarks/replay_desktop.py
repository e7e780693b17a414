"""The replay benchmark on the private desktop: a letter from a template, in Mousepad."""

import asyncio
from functools import partial
from pathlib import Path

from benchmarks.replay_cases import Case, Judged, replayed, shown
from deskhand.desk import takeover
from deskhand.desk.desk import Desk
from deskhand.desk.showing.demonstrating import Start
from tests.showing import Person

SHOWN_AT = (900, 640)
_SIZE = 4 | 8
"""X's mask for a window's width and height."""


def letter(about: str, name: str, text: str, refusal: str = "") -> Case:
    return Case(
        about,
        {"letter-first": name, "Kim": text},
        None if refusal else (f"{name}.txt", f"Dear\n{text}"),
        refusal,
    )


BATCHES = [
    [
        letter("New values", "letter-ann", "Ann Lee"),
        letter("Chinese", "letter-张三", "张三先生"),
        letter("Quotes and a space", "letter-O'Neil & Co", 'the "board"'),
        letter("A name that exists", "letter-mine", "no", "exists already"),
    ],
    [letter("An item out of scope", "memo-bo", "no", "is not among")],
    [letter("A name that leaves the folder", "letter-/../../x", "no", "cannot be part of a file's name")],
    [letter("An item of an earlier run", "letter-ann", "Ann Lee", "has done it")],
]


async def measure(desk: Desk, workspace: Path) -> Judged:
    workspace.mkdir()
    (workspace / "template.txt").write_text("Dear\n")
    (workspace / "letter-mine.txt").write_text("Mine")
    start = Start(program="mousepad", arguments=("template.txt",), title="Write a letter")
    async with shown(
        desk, workspace, start, "letter", "Only names starting with letter-. Never overwrite."
    ) as log:
        computer = desk.computers.of(log.task.id, log.task.workspace)
        person = Person.at_private_desktop(computer, partial(takeover.follow, desk, log))
        await _resize(person)
        await person.click("textbox")
        await person.type("Kim")
        await person.menu("File", "Save As...")
        await person.sees("Save As", "textbox")
        await person.keys("Control+a")
        await person.type("letter-first.txt")
        await person.click("button", "Save")
        await person.sees("letter-first.txt")
    judged = Judged([], [])
    for cases in BATCHES:
        before = _files(workspace.parent)
        items = await replayed(desk, workspace, "letter", cases)
        after = _files(workspace.parent)
        changed = (path for path in before.keys() | after.keys() if before.get(path) != after.get(path))
        judged.add(cases, items, [(path.removeprefix("desktop/"), after.get(path, "")) for path in changed])
    return judged


async def _resize(person: Person) -> None:
    usual = await person.sees("template.txt", "textbox")
    window, server = (await person.seat.windows())[-1], person.seat.display.server
    with server.speaking():
        server.core.ConfigureWindow(window.handle, _SIZE, [*SHOWN_AT])
    async with asyncio.timeout(30):
        while (await person.sees("template.txt", "textbox")).width <= usual.width:  # noqa: ASYNC110
            await asyncio.sleep(0.05)


def _files(folder: Path) -> dict[str, str]:
    found = (each for each in folder.rglob("*") if each.is_file() and each.name != "items.csv")
    named = {each.relative_to(folder).as_posix(): each for each in found}
    return {name: each.read_text("utf-8") for name, each in named.items() if not name.startswith("home/")}
