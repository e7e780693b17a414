"""Failures that are told to a person or a model as they are, with no traceback."""


class DeskhandError(Exception):
    """Says what happened and what to do next."""


class WrongCall(DeskhandError):
    """The request makes no sense as it stands, and nothing was done."""


class NotFound(WrongCall):
    """What it names does not exist."""


class Refused(DeskhandError):
    """It is not allowed, whoever approves."""
