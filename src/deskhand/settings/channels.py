"""What the settings file says of a chat channel. Its secrets, and a webhook's URL, are in the key store."""

from contextlib import suppress
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, field_validator

from deskhand.core.web_addresses import is_loopback_host

UNSAFE = "The address has to begin with https://, unless it is on this computer."


class ChannelSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    address: str = ""
    """In place of the service's own."""

    @field_validator("address")
    @classmethod
    def _is_safe(cls, address: str) -> str:
        if address and not keeps_secrets(address):
            raise ValueError(UNSAFE)
        return address


def keeps_secrets(url: str) -> bool:
    with suppress(ValueError):
        parts = urlsplit(url)
        if not (parts.hostname and url.isprintable() and " " not in url and parts.port != 0):
            return False
        if parts.scheme in ("https", "wss"):
            return True
        return parts.scheme == "http" and is_loopback_host(parts.hostname)
    return False


def key_name(channel: str, secret: str) -> str:
    return f"DESKHAND_{channel}_{secret}".upper().replace("-", "_")
