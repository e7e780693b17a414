"""Noticing that a server read only part of what it was sent."""

from deskhand.core.messages import Message, ModelRef, Request, Usage
from deskhand.core.tokens import estimate_message
from deskhand.models.presets import provider_named

_SUSPECT_SHARE = 0.6
_SMALLEST_CUT = 500  # No window is smaller, so a lower count means a server that does not count.


def warnings(model: ModelRef, request: Request, usage: Usage) -> tuple[str, ...]:
    widen = provider_named(model.provider).widen
    if not widen or usage.estimated or not _SMALLEST_CUT <= usage.input < request.tokens * _SUSPECT_SHARE:
        return ()
    if usage.input >= (request.tokens - sum(map(_doubtful, request.messages))) * _SUSPECT_SHARE:
        return ()
    return (
        f"The input was cut: about {request.tokens:,} tokens were sent, but {model} read only "
        f"{usage.input:,}, so its reply may miss things. {widen}, and give Deskhand the same number: "
        f"`deskhand model set {model} --window 32768`.",
    )


def _doubtful(message: Message) -> int:
    """Estimated tokens that a server may rightly not count: reasoning, images, and half of any Chinese."""
    unsent = estimate_message(message) - estimate_message(Message(message.role, message.text, message.calls))
    return unsent + (len(message.text) - len(message.text.encode("ascii", "ignore"))) // 2
