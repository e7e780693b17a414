"""One session's view of the editor, and the text that is shown there."""

import re
from dataclasses import dataclass
from typing import Any

from acp import Client
from acp import schema as s

CHANNEL = "editor"
CONTINUE = "continue"


@dataclass
class Editor:
    client: Client
    session: str
    has_forms: bool
    _last: type | None = None

    async def show(self, update: Any) -> None:
        self._last = type(update)
        await self.client.session_update(self.session, update)

    async def say(self, text: str, *, anew: bool = True) -> None:
        """Editors join chunks that follow each other, so what is `anew` starts a paragraph."""
        gap = "\n\n" if anew and self._last is s.AgentMessageChunk else ""
        await self.show(s.AgentMessageChunk(content=s.TextContentBlock(text=gap + text)))

    async def think(self, text: str) -> None:
        await self.show(s.AgentThoughtChunk(content=s.TextContentBlock(text=text)))

    async def quote_user(self, text: str) -> None:
        gap = "\n\n" if self._last is s.UserMessageChunk else ""
        await self.show(s.UserMessageChunk(content=s.TextContentBlock(text=gap + text)))

    def heard_user(self) -> None:
        """The editor shows its own prompts."""
        self._last = s.UserMessageChunk


def fenced(text: str, language: str = "") -> str:
    """Editors draw Markdown, and this keeps text as it is."""
    fence = "`" * max([2, *map(len, re.findall("`+", text))]) + "`"
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def content(markdown: str) -> s.ContentToolCallContent:
    return s.ContentToolCallContent(content=s.TextContentBlock(text=markdown))
