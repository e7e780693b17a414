"""A control as a person would tell it to another, with no coordinates, and what someone did with it."""

from dataclasses import dataclass
from typing import Literal

Hand = Literal["browser", "private_desktop", "desktop"]


@dataclass(frozen=True)
class Mark:
    """Texts match whole, but for white space. A mark that fits no control, or several, is never acted on."""

    role: str
    """As ARIA names it. `text` is words on the screen, where a program has no controls."""
    name: str = ""
    inside: tuple[str, ...] = ()
    """The names of what is around it, outermost first: its window, frame, dialog or form."""
    row: tuple[str, ...] = ()
    """Texts of cells in its row or list item, each of which has to be there."""


@dataclass(frozen=True)
class Worked:
    """One thing that was done on a screen, in the words of the tool that would do it again."""

    hand: Hand
    place: str
    """The site or the program, as rules match it."""
    action: str
    """`open`, or an action of `browser_act` or `desktop_act`."""
    mark: Mark | None = None
    text: str = ""
    """What the field held in the end, the choice, the keys, the menu's path or the address."""
    secret: bool = False
    """It was a password, which was not read."""
    appeared: tuple[str, ...] = ()
    """A few short texts that were new afterwards, the most telling first."""
    files: tuple[str, ...] = ()
    """The names of what it downloaded."""
