"""Parting reasoning from the answer when a server sends both as text."""

from collections.abc import Callable
from typing import Literal

from deskhand.core.messages import Progress

_OPEN, _CLOSE = "<think>", "</think>"
_BEFORE_A_MENTION = tuple(" \t\"'“‘「(（[：")


class ThinkTags:
    """Reasoning is a block at the very start. Some chat templates open it themselves, so only its end shows.

    `unopened` says that this model's last reply was like that. Its text is then passed on as reasoning
    until that is settled. Otherwise text is passed on at once, and taken back if a bare end tag follows.
    """

    def __init__(self, on: Callable[[Progress], None], unopened: bool) -> None:
        self.unopened = unopened
        self._on = on
        self._state: Literal["start", "inside", "unsure", "answer"] = "start"
        self._may_be_unopened = True
        self._held = ""
        self._passed: list[str] = []
        self._reasoning = ""

    def reasoning_comes_apart(self) -> None:
        self._may_be_unopened = self.unopened = False

    def feed(self, text: str) -> None:
        self._held += text
        if self._state == "start":
            self._begin()
        if self._state in ("inside", "unsure"):
            self._seek_the_end()
        if self._state == "answer":
            self._pass_on(len(self._held))

    def finish(self, cut: bool) -> tuple[str, str]:
        """The answer and the reasoning."""
        if self._state == "unsure" and self._held == _CLOSE:
            self.feed("\n")
        whole = "".join(self._passed) + self._held
        if self._state == "inside":
            if cut or not self._reasoning.startswith(" "):
                return "", whole.strip()
            self._answer_with(_OPEN + " " + whole)  # "<think> is a tag that…"
        elif self._state == "unsure" and self.unopened:
            if cut:
                return "", whole.strip()
            self._answer_with(whole)
        self._pass_on(len(self._held))
        return "".join(self._passed).strip(), self._reasoning.strip()

    def _begin(self) -> None:
        start = self._held.lstrip()
        if start.startswith(_OPEN) and start != _OPEN:
            self._state, self._held = "inside", start.removeprefix(_OPEN)
            self._reasoning = self._held[0]
        elif not _OPEN.startswith(start):
            self._state = "unsure" if self._may_be_unopened else "answer"

    def _seek_the_end(self) -> None:
        before, tag, after = self._held.partition(_CLOSE)
        if not tag:
            self._pass_on(len(self._held) - _partial_tag(self._held))
        elif self._state == "inside":
            self._close(before, after)
        elif not _is_mentioned("".join(self._passed) + before, after):
            self._close_unopened(before, after)
        elif self.unopened:
            self._answer_with("".join(self._passed) + self._held)
        else:
            self._state = "answer"

    def _close_unopened(self, before: str, after: str) -> None:
        if not after and not self._passed and not before.strip():
            return  # The next character tells an empty block from an answer about the tag.
        if self._passed and not self.unopened:
            self._on(Progress("retry", "That was the model's reasoning. Its reply follows."))
        self.unopened = True
        self._close(before, after)

    def _close(self, before: str, after: str) -> None:
        self._held = before
        self._pass_on(len(before))
        self._reasoning = "".join(self._passed)
        self._state, self._passed, self._held = "answer", [], after

    def _answer_with(self, text: str) -> None:
        self._state, self._passed, self._held = "answer", [], text
        self._reasoning, self.unopened = "", False

    def _pass_on(self, length: int) -> None:
        text, self._held = self._held[:length], self._held[length:]
        if text := text if self._passed else text.lstrip():
            self._passed.append(text)
            reasoning = self._state == "inside" or (self._state == "unsure" and self.unopened)
            self._on(Progress("reasoning" if reasoning else "text", text))


def _partial_tag(text: str) -> int:
    """How many characters at the end may be the start of an end tag."""
    start = text.rfind("<", -len(_CLOSE))
    return len(text) - start if start >= 0 and _CLOSE.startswith(text[start:]) else 0


def _is_mentioned(before: str, after: str) -> bool:
    if not before.strip():
        return after.startswith(" ")
    return _OPEN in before or before.count("`") % 2 == 1 or before.endswith(_BEFORE_A_MENTION)
