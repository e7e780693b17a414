"""The way to a user at this computer: system notifications, whose click opens the app."""

import threading
import time
from collections import deque
from collections.abc import Callable
from urllib.parse import quote

from deskhand.core.notices import Notice, Posted
from deskhand.desk.desk import Desk
from deskhand.desk.notices import wording
from deskhand.desk.notices.courier import Way
from deskhand.host.links import open_in_session
from deskhand.host.notifying import Notifier, Popup, has_desktop, notifier

_BURST, _BURST_SECONDS = 5, 10
_OPEN = {"en": "Open", "zh": "打开"}
_MORE = {"en": "More notices are in Deskhand's inbox", "zh": "Deskhand 收件箱中还有更多通知"}


def ways(desk: Desk, url: str, new_code: Callable[[], str]) -> list[Way]:
    """With no desktop, as on a server, the inbox is all there is, and nothing counts as undelivered."""
    return [Desktop(desk, notifier(), url, new_code)] if has_desktop() else []


class Desktop:
    name = "desktop"

    def __init__(self, desk: Desk, notifier: Notifier, url: str, new_code: Callable[[], str]) -> None:
        self._desk, self._notifier, self._url, self._new_code = desk, notifier, url, new_code
        self._shown: deque[float] = deque()

    async def deliver(self, posted: Posted) -> None:
        """A few at a time. One more stands for the rest."""
        notice, spoken = posted.notice, wording.language(self._desk.folders)
        while self._shown and self._shown[0] < time.monotonic() - _BURST_SECONDS:
            self._shown.popleft()
        if len(self._shown) < _BURST:
            words = wording.heading(notice, spoken), wording.body(notice, spoken)
            await self._show(posted.id, *words, _place(posted.id, notice), stays=notice.kind != "done")
        elif len(self._shown) == _BURST:
            await self._show(posted.id, _MORE[spoken], "", "/inbox", stays=True)
        else:
            return
        self._shown.append(time.monotonic())

    async def withdraw(self, id: int) -> None:
        await self._notifier.remove(str(id))

    async def _show(self, id: int, title: str, text: str, path: str, *, stays: bool) -> None:
        def on_click() -> None:
            # The code is made now: a notification may lie for hours, where other programs can read it.
            signed = f"{link}#code={self._new_code()}"
            threading.Thread(target=open_in_session, args=(signed,), daemon=True).start()

        label, link = _OPEN[wording.language(self._desk.folders)], self._url + path
        await self._notifier.show(Popup(str(id), title, text, stays, label, on_click, link))


def _place(id: int, notice: Notice) -> str:
    return f"/tasks/{quote(notice.task)}" if notice.task else f"/inbox/{id}"
