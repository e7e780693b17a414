"""Handing files to the app, and the entries that do so from a file manager."""

import os
import sys
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import unquote

import typer

from deskhand.cli import serving
from deskhand.cli.output import show
from deskhand.core.errors import NotFound
from deskhand.desk import selections
from deskhand.settings.folders import Folders

app = typer.Typer()


@app.command("open")
def open_files(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files or folders.")],
    to: Annotated[selections.Purpose, typer.Option(help="What the message starts out asking.")] = "process",
    gather: Annotated[bool, typer.Option("--gather", hidden=True)] = False,
) -> None:
    """Open a new task in the app with these files attached. Nothing is sent until you send it."""
    folders, found = Folders.find(), list(map(_found, paths))
    if name := (selections.gather if gather else selections.leave)(folders, found, to):
        serving.show_app(f"&selection={name}")


@app.command()
def integrate(
    remove: Annotated[bool, typer.Option("--remove", help="Take them out again.")] = False,
    language: Annotated[Literal["en", "zh"] | None, typer.Option(help="Default: the system's.")] = None,
) -> None:
    """Add Process, Summarise and Analyse with Deskhand to the file manager's menu."""
    from deskhand.host.language import system_language
    from deskhand.host.menus import explorer, finder, linux
    from deskhand.host.menus.entries import ENTRIES

    menus = {"darwin": finder, "win32": explorer}.get(sys.platform, linux)
    # Before adding too, as those of another language have other names.
    removed = menus.remove()
    if remove:
        show("Removed Deskhand's entries." if removed else "Deskhand had no entries to remove.")
        return
    menus.add(language := language or system_language())
    show(f"Right-click a file or folder. These are {menus.WHERE}:")
    show(*(f"  {entry.labels[language]}" for entry in ENTRIES))
    show("`deskhand integrate --remove` takes them out again.")


def _found(given: str) -> str:
    """Its absolute path. A link keeps its own name and place."""
    path = unquote(given[7:], errors="surrogateescape") if given.startswith("file:///") else given
    if not os.path.exists(path):
        raise NotFound(f"{given!r} does not exist.")
    folder, name = Path(path).parent, Path(path).name
    return os.path.realpath(path) if name in ("", "..") else os.path.join(os.path.realpath(folder), name)
