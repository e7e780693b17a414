"""What went wrong with a server, in words that name the cause."""

import socket
import ssl

from deskhand.core.errors import DeskhandError
from deskhand.core.wording import clipped
from deskhand.mail.accounts import Login
from deskhand.settings.keys import HIDDEN
from deskhand.settings.mail import Endpoint

SECONDS = 30
"""How long a server may be silent."""


class Unanswered(DeskhandError):
    """The server was handed a change and never answered, so it may or may not have been made."""


def said(login: Login, words: object) -> str:
    """A server's words, on one line and without the password, which some repeat."""
    text = words.decode(errors="replace") if isinstance(words, bytes) else str(words)
    if text[:2] in ("b'", 'b"'):  # The libraries put bytes into their messages as they print.
        text = text[2:-1]
    return clipped(" ".join(text.replace(login.password, HIDDEN).split()), 300).rstrip(".")


def unreachable(server: Endpoint, error: BaseException) -> DeskhandError:
    while not isinstance(error, ssl.SSLError) and (deeper := error.__cause__ or error.__context__):
        error = deeper
    match error:
        case ssl.SSLCertVerificationError(verify_message=why):
            return DeskhandError(
                f"The certificate of {server} is not trusted ({why.rstrip('.')}), so no password was sent."
            )
        case ssl.SSLError():
            return DeskhandError(f"No encrypted connection to {server} could be made. Check the port.")
        case socket.gaierror():
            return DeskhandError(f"No server named {server.host} was found. Check the name and the network.")
        case TimeoutError():
            return DeskhandError(f"{server} did not answer in time. Check the port and the network.")
        case ConnectionRefusedError():
            return DeskhandError(f"{server} refused the connection. Check the name and the port.")
    return DeskhandError(f"The connection to {server} broke off.")


def unencrypted(server: Endpoint) -> DeskhandError:
    return DeskhandError(f"{server} offers no encryption, so no password was sent.")


def not_signed_in(login: Login, server: Endpoint, words: object) -> DeskhandError:
    return DeskhandError(
        f"{server} did not let {login.user} sign in ({said(login, words)}). "
        "Many providers want an app password or an authorisation code in place of the usual password."
    )
