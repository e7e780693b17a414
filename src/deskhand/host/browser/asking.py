"""The browser's own dialogs, which a person answers beside the picture."""

from playwright.async_api import Dialog, FileChooser

from deskhand.core.effects import Read
from deskhand.core.errors import DeskhandError
from deskhand.core.marks import SOUNDS_SECRET
from deskhand.core.scenes import Gesture, Keys, Prompt, Typing
from deskhand.host.browser import moves
from deskhand.host.browser.tabs import Tab
from deskhand.host.browser.traffic import Traffic
from deskhand.host.site import Site

_LONGEST = 2000
_WHICH_FILE = "Type the path of a file in the workspace."
_NO_SUCH_FILE = "That is no file of up to 50 MB that this task may read. Type another path."


class Asking:
    def __init__(self, site: Site, traffic: Traffic, source: Dialog | FileChooser) -> None:
        self.source, self._site, self._traffic = source, site, traffic
        self._question = source.message if isinstance(source, Dialog) else _WHICH_FILE
        self._takes_text = not isinstance(source, Dialog) or source.type == "prompt"
        self._suggested = source.default_value if isinstance(source, Dialog) else ""
        self._typed = ""
        self.secret = self._takes_text and bool(SOUNDS_SECRET.search(self._question))

    @property
    def answer(self) -> str:
        return self._typed or self._suggested

    @property
    def prompt(self) -> Prompt:
        shown = "•" * len(self.answer) if self.secret else self.answer
        return Prompt(self._question, shown if self._takes_text else None)

    def edit(self, gesture: Gesture) -> None:
        if isinstance(gesture, Typing) and self._takes_text:
            self._typed = (self._typed + " ".join(gesture.text.splitlines()))[:_LONGEST]
        elif gesture == Keys("Backspace"):
            self._typed, self._suggested = self.answer[:-1], ""

    async def give_file(self, tab: Tab, chooser: FileChooser) -> str:
        """Returns its path, or nothing if the person has to name another."""
        try:
            place = self._site.place(self.answer.strip(), writing=False)
            if self._traffic.policy.judge(Read(place)).verdict != "allow":
                raise DeskhandError(_NO_SUCH_FILE)
            file = await moves.payload(self._site, place.path)
        except (DeskhandError, OSError):
            self._question, self._suggested, self._typed = _NO_SUCH_FILE, self.answer, ""
            return ""
        tab.chooser = None
        await chooser.set_files(file)
        return self._site.shown(place.path)
