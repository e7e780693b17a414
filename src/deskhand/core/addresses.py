"""Mail addresses, in the one plain form that is shown, ruled on and sent to."""

import re

from deskhand.core.wording import clipped

# No quotes, and no `%` or `!`, by which some servers pass a message on to another address.
_LOCAL = re.compile(r"(?!.*=\?)[\w#$&'*+/=?^`{|}~-]+(\.[\w#$&'*+/=?^`{|}~-]+)*", re.ASCII)
_DOMAIN = re.compile(r"[a-z0-9-]+(\.[a-z0-9-]+)*")
_NAMED = re.compile(r'(?:"[^"\r\n]*"\s*|[^<>@"\r\n]*)<([^<>]*)>')
_ITEM = re.compile(r'(?:"[^"]*"|[^,;，；])+')
_LONGEST = 254


def address(text: str) -> str:
    """Without the name before it, which could pass for another address. Raises ValueError."""
    text = text.strip()
    named = _NAMED.fullmatch(text) if len(text) <= 2 * _LONGEST else None
    local, _, domain = (named[1] if named else text).rpartition("@")
    try:
        domain = domain[:_LONGEST].encode("idna").decode().lower()
    except UnicodeError:
        domain = ""
    if len(local + domain) >= _LONGEST or not (_LOCAL.fullmatch(local) and _DOMAIN.fullmatch(domain)):
        raise ValueError(f"{clipped(text, 80)!r} is not a mail address, such as name@example.com")
    return f"{local}@{domain}"


def recipient(text: str) -> str:
    """A mail address, or `CHANNEL:NAME`, or `webhook:NAME`."""
    return named if re.fullmatch(r"[a-z]{1,20}:[\w-]{1,50}", named := text.strip().lower()) else address(text)


def recipients(text: str) -> list[str]:
    return [recipient(item) for item in _ITEM.findall(text) if item.strip()]


def addresses(text: str) -> list[str]:
    return [address(item) for item in _ITEM.findall(text) if item.strip()]
