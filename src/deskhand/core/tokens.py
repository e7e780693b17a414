"""Token counts without a tokenizer. Reported usage corrects them."""

from deskhand.core.codec import canonical
from deskhand.core.messages import Message

_IMAGE = 1500
_FRAMING = 4


def estimate(text: str) -> int:
    """A token for four ASCII characters, and one for each other character."""
    plain = len(text) if text.isascii() else len(text.encode("ascii", "ignore"))
    return (plain + 3) // 4 + len(text) - plain


def estimate_message(message: Message) -> int:
    calls = sum(estimate(call.tool + canonical(call.arguments).decode()) + _FRAMING for call in message.calls)
    return estimate(message.text + message.reasoning) + calls + _IMAGE * len(message.images) + _FRAMING


def head(text: str, tokens: int) -> str:
    """The longest start of `text` that fits in `tokens`, or nearly."""
    text = text[: max(tokens, 0) * 4]
    while (excess := estimate(text) - max(tokens, 0)) > 0:
        text = text[:-excess]
    return text


def tail(text: str, tokens: int) -> str:
    return head(text[: -max(tokens, 0) * 4 - 1 : -1], tokens)[::-1]


def compaction_point(window: int) -> int:
    """What the reply and the next results need is kept free."""
    return window - min(8192, window // 4) - min(4096, window // 8)


def result_allowance(window: int) -> int:
    return min(10_000, compaction_point(window) // 4)
