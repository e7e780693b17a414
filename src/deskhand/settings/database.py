"""Which PostgreSQL server holds the journals, if any does."""

import os

VARIABLE = "DESKHAND_DATABASE_URL"

_withheld: dict[str, str] = {}


def database_url() -> str:
    """Empty for SQLite."""
    return os.environ.get(VARIABLE, _withheld.get(VARIABLE, "")).strip()


def withhold_database_url() -> None:
    """Take it out of the environment, so that no program that this process starts inherits it."""
    if VARIABLE in os.environ:
        _withheld[VARIABLE] = os.environ.pop(VARIABLE)


def database_variables() -> dict[str, str]:
    """For another Deskhand that is to work on the same journals."""
    return {VARIABLE: url} if (url := database_url()) else {}
