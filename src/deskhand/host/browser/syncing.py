"""Keeping one browser's logins and the saved ones alike."""

import asyncio
import json
from contextlib import suppress
from typing import Any

from playwright.async_api import BrowserContext, Error, Frame, Route

from deskhand.host.browser.logins import Items, Logins, cookie_key, stored_key
from deskhand.host.browser.traffic import address_of

_LONGEST_VALUE = 20_000
"""A longer one is a site's cache, and no login."""
_FRAME_SECONDS = 2
_READ = f"Object.entries(localStorage).filter(([, value]) => value.length <= {_LONGEST_VALUE})"
_WRITE = (
    "items => items.forEach(([k, v]) => v === null ? localStorage.removeItem(k) : localStorage.setItem(k, v))"
)


class Syncing:
    def __init__(self, context: BrowserContext, logins: Logins) -> None:
        self._context, self._logins = context, logins
        self._known: Items = {}
        """What this browser held when it was last compared."""
        self._version = (0, 0)
        self._lock = asyncio.Lock()
        self.opening = False
        """The page that opens now is no tab."""

    async def catch_up(self) -> None:
        if self._logins.version() != self._version:
            await self.sync()

    async def sync(self) -> None:
        async with self._lock:
            held = await self._held()
            saved, self._version = await asyncio.to_thread(self._logins.merge, self._known, held)
            differing = {key: saved.get(key) for key in held | saved if held.get(key) != saved.get(key)}
            await self._take_cookies(differing, held)
            await self._take_stored(differing)
            self._known = saved

    async def _held(self) -> Items:
        """Storage can be read only where a tab shows the site. Elsewhere it is taken as unchanged."""
        tabs = {address.origin: page for page in self._context.pages if (address := address_of(page.url))}
        found = await asyncio.gather(*(_stored(page.main_frame) for page in tabs.values()))
        read = {origin: items for origin, items in zip(tabs, found, strict=True) if items is not None}
        held = {k: v for k, v in self._known.items() if isinstance(v, str) and json.loads(k)[1] not in read}
        held |= {stored_key(origin, name): value for origin, items in read.items() for name, value in items}
        return held | {cookie_key(cookie): cookie for cookie in await self._context.cookies()}

    async def _take_cookies(self, differing: Items, held: Items) -> None:
        gone = [
            held[key] | {"expires": 1} for key, item in differing.items() if item is None and _is_cookie(key)
        ]
        cookies: list[Any] = [*gone, *(item for item in differing.values() if isinstance(item, dict))]
        if cookies:
            try:
                await self._context.add_cookies(cookies)
            except Error:  # One that Chromium does not take back must not cost the others.
                await asyncio.gather(
                    *(self._context.add_cookies([c]) for c in cookies), return_exceptions=True
                )

    async def _take_stored(self, differing: Items) -> None:
        changes: dict[str, list[tuple[str, Any]]] = {}
        for key in (key for key in differing if not _is_cookie(key)):
            _, origin, name = json.loads(key)
            changes.setdefault(origin, []).append((name, differing[key]))
        if not changes:
            return
        self.opening = True
        try:
            page = await self._context.new_page()
        finally:
            self.opening = False
        await page.route("**", _blank)
        for origin, items in changes.items():
            with suppress(Error):
                await page.goto(origin)
                await page.evaluate(_WRITE, items)
        await page.close()


async def _blank(route: Route) -> None:
    await route.fulfill(content_type="text/html", body='<link rel="icon" href="data:,">')


async def _stored(frame: Frame) -> list[list[str]] | None:
    with suppress(Error, TimeoutError):
        url = frame.url
        items: list[list[str]] = await asyncio.wait_for(frame.evaluate(_READ), _FRAME_SECONDS)
        return items if frame.url == url else None
    return None


def _is_cookie(key: str) -> bool:
    return key.startswith('["cookie"')
