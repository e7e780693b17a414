"""Drafts from a few lines of what was done."""

from datetime import date

from deskhand.core.files import FileChange
from deskhand.core.marks import Mark, Worked
from deskhand.desk.showing.deeds import again
from deskhand.skills.drafting.draft import Deed, Shown
from deskhand.skills.drafting.drafter import drafted

TODAY, SITE = date(2027, 3, 5), "erp.example.com"
OPENING = Deed("browser_open", {"url": f"https://{SITE}/orders"})


def on_page(action, role, name, text="", *, row=(), columns=(), inside=(), address="", **more):
    return again(
        Worked("browser", SITE, action, Mark(role, name, inside, row, columns), text, **more), address
    )


def in_window(action, role, name, text="", *, inside=(), **more):
    return again(Worked("private_desktop", "mousepad", action, Mark(role, name, inside), text, **more), "")


def draft(*deeds, said=(), made=(), stored="", by_agent=False):
    files = tuple(FileChange(path, "created", None, 1) for path in made)
    shown = Shown("Export an order", "/home/ada/work", deeds, said, files, by_agent)
    return drafted(shown, lambda site: stored, TODAY)


def exporting(*said):
    return draft(
        OPENING,
        on_page("fill", "textbox", "Amount", "120"),
        on_page("select", "combobox", "Kind", "Travel"),
        on_page("click", "link", "PDF", row=("3", "Acme Ltd", "INV-1002", "70.00"), files=("INV-1002.pdf",)),
        made=["INV-1002.pdf"],
        said=said,
    )
