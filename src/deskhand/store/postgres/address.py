"""Reading the URL, and connecting with it. No error shows its password."""

import re
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from deskhand.core.errors import DeskhandError
from deskhand.settings.database import VARIABLE
from deskhand.store.database import Unreachable

Session = psycopg.Connection[tuple[Any, ...]]

OLDEST = 14
"""The first with `idle_session_timeout`."""

# Without these, a server that vanishes from the network would be waited for for a quarter of an hour.
_USUAL = {
    "application_name": "deskhand",
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 2,
    "tcp_user_timeout": 20_000,
}
# A process goes on from what it was told is committed, so no commit may be lost in the server's crash.
_SETTINGS = """
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
    SET default_transaction_isolation = 'read committed'; SET extra_float_digits = 3; SET jit = off;
    SET standard_conforming_strings = on; SET tcp_user_timeout = '30s';
    SET idle_in_transaction_session_timeout = '10min'
"""
# An @ anywhere else is from a password that was not escaped, whose rest would be shown as the host.
_FORM = re.compile(r"postgres(ql)?://([^@/]*@)?[^@]*")


class Cut(Exception):
    """The connection is gone, and with it whatever was not committed."""


class Address:
    def __init__(self, url: str) -> None:
        self._given = _parsed(url)
        self.options: dict[str, Any] = _USUAL | self._given | {"client_encoding": "UTF8"}
        host, port, database = (self._given.get(name) for name in ("host", "port", "dbname"))
        self.name = f"{host or 'localhost'}{f':{port}' if port else ''}/{database or ''}"

    def connect(self) -> Session:
        """One try."""
        try:
            session = psycopg.connect(autocommit=True, cursor_factory=psycopg.RawCursor, **self.options)
        except psycopg.Error as error:
            raise self._unreachable(error) from None
        try:
            self._check(session)
            session.execute(_SETTINGS)
        except BaseException as error:
            session.close()
            if isinstance(error, psycopg.Error):
                raise self._unreachable(error) from None
            raise
        return session

    def cause(self, error: psycopg.Error) -> str:
        """Without the server's details, which quote rows."""
        said = error.diag.message_primary or str(error).partition("\n")[0]
        said = " ".join(said.rpartition("failed: ")[2].removeprefix("FATAL:").split()).rstrip(".")
        password = self._given.get("password")
        return re.sub(rf"(?<!\w){re.escape(password)}(?!\w)", "[hidden]", said) if password else said

    def _unreachable(self, error: psycopg.Error) -> Unreachable:
        return Unreachable(
            f"Could not connect to PostgreSQL at {self.name}: {self.cause(error)}. "
            f"Check that it is running, and that {VARIABLE} is right."
        )

    def _check(self, session: Session) -> None:
        if (version := session.info.server_version // 10_000) < OLDEST:
            raise DeskhandError(
                f"PostgreSQL at {self.name} is version {version}. Deskhand needs {OLDEST} or later."
            )
        if (encoding := session.info.parameter_status("server_encoding")) != "UTF8":
            raise DeskhandError(
                f"The database {self.name} is encoded in {encoding}, and Deskhand needs UTF8. "
                "Make one with `createdb --encoding UTF8 --template template0 NAME`."
            )


def _parsed(url: str) -> dict[str, Any]:
    try:
        if _FORM.fullmatch(url):
            given = conninfo_to_dict(url)
            if re.fullmatch(r"[\d,]*", str(given.get("port", ""))):
                return given
    except (psycopg.Error, UnicodeError):
        pass  # Its words quote the URL.
    raise DeskhandError(
        f"{VARIABLE} is not a PostgreSQL URL. Write it as postgresql://USER:PASSWORD@HOST:5432/DATABASE, "
        "with any @, /, % or space in the password as %40, %2F, %25 or %20."
    )
