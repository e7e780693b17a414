"""Keeping passwords out of all that leaves the browser."""

import asyncio
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import quote, quote_plus

from playwright.async_api import Error, Frame, Locator, Page

from deskhand.core.codec import Json
from deskhand.host.browser.scripts import script

HIDDEN = "[hidden]"
_SHORTEST = 6
"""A shorter one is hidden only in its field, since ordinary text may hold it too."""
_FIELDS = ("textbox", "searchbox", "combobox", "spinbutton")
_FRAME_SECONDS = 5

Field = tuple[Json, tuple[Json, ...]]
"""Its node, and those above it."""


class Secrets:
    def __init__(self) -> None:
        self._known: set[str] = set()
        self._pattern: re.Pattern[str] | None = None

    def learn(self, values: Iterable[str], *, stored: bool = False) -> None:
        """A stored one is hidden everywhere, however short."""
        if new := {v for v in values if v.strip() and (stored or len(v) >= _SHORTEST)} - self._known:
            self._known |= new
            spellings = sorted({each for value in self._known for each in _spellings(value)}, key=len)
            self._pattern = re.compile("|".join(map(re.escape, reversed(spellings))), re.IGNORECASE)

    def hide(self, text: str) -> str:
        return self._pattern.sub(HIDDEN, text) if self._pattern else text

    async def blank_fields(self, page: Page, tree: list[Json], scanned: Json) -> None:
        """A field keeps its text only if that was found in one that is no password's.

        `scanned` is of the main frame, from the same moment as the tree.
        """
        self.learn(scanned["secret"])
        by_frame: dict[str, list[Field]] = {}
        for node, above in _fields(tree, ()):
            frame = next((each.get("ref", "e0") for each in reversed(above) if each["role"] == "iframe"), "")
            by_frame.setdefault(frame, []).append((node, above))
        for frame, fields in by_frame.items():
            found = await _scan(page, frame) if frame else scanned
            self.learn(found["secret"])
            plain, secret = ({_squeezed(value) for value in found[kind]} for kind in ("plain", "secret"))
            for node, above in (field for field in fields if field[0].get("text")):
                value = _squeezed(node["text"])
                if value in secret or (node["role"] == "textbox" and value not in plain):
                    _blank(node, above)

    async def covers(self, page: Page) -> list[Locator]:
        """What a screenshot has to cover. No frame is told a secret that it does not show already."""
        frames = [frame for frame in page.frames if frame.url]
        return [each for found in await asyncio.gather(*map(self._covers_in, frames)) for each in found]

    async def _covers_in(self, frame: Frame) -> list[Locator]:
        try:
            async with asyncio.timeout(_FRAME_SECONDS):
                fields = frame.locator("input, textarea")
                values = await fields.evaluate_all(script("fieldValues"))
                text = await frame.evaluate("document.documentElement.innerText ?? ''")
        except (Error, TimeoutError):
            return [] if frame.is_detached() else [(frame.parent_frame or frame).locator("iframe, html")]
        covered = [n for n, (value, secret) in enumerate(values) if secret or self.hide(value) != value]
        shown = set(self._pattern.findall(text)) if self._pattern else ()
        return [*map(fields.nth, covered), *map(frame.get_by_text, shown)]


def _blank(field: Json, above: tuple[Json, ...]) -> None:
    """A name that is made from the contents of a cell or a label has the field's value in it."""
    for each in (each for each in (*above, *_siblings(above)) if "name" in each):
        each["name"] = each["name"].replace(field["text"], HIDDEN)
    field["text"] = HIDDEN


async def frame_of(page: Page, ref: str) -> Frame | None:
    """By Playwright's ref of its iframe."""
    element = await page.query_selector(f"aria-ref={ref}")
    return await element.content_frame() if element else None


async def _scan(page: Page, iframe: str) -> Json:
    with suppress(Error):
        if frame := await frame_of(page, iframe):
            return dict(await frame.evaluate(script("scan")))
    return {"plain": [], "secret": []}


def _fields(nodes: list[Json], above: tuple[Json, ...]) -> Iterator[Field]:
    for node in nodes:
        if isinstance(node, dict):
            if node["role"] in _FIELDS:
                yield node, above
            if "children" in node:
                yield from _fields(node["children"], (*above, node))


def _siblings(above: tuple[Json, ...]) -> list[Json]:
    return [each for each in above[-1]["children"] if isinstance(each, dict)] if above else []


def _squeezed(text: str) -> str:
    return re.sub(r"[\s\u200b\u00ad]+", "", text)


def _spellings(value: str) -> set[str]:
    in_forms = quote_plus(value, "*").replace("~", "%7E")
    return {value, " ".join(value.split()), quote(value, ""), quote(value, "!'()*"), in_forms}
