"""What `~` means in a rule, and the credentials that a home folder holds."""

import os
from functools import cache

from deskhand.core.rules import Rule, literal
from deskhand.host.site import within

_CREDENTIALS = (
    ".ssh",
    ".gnupg",
    ".aws",
    ".azure",
    ".kube",
    ".docker",
    ".netrc",
    ".git-credentials",
    ".config/gcloud",
)


def expanded(pattern: str, home: str | None) -> str:
    """`home` is that of another computer, or None on the hub."""
    if home is not None:
        return home.replace("\\", "/") + pattern[1:] if pattern.split("/")[0] == "~" else pattern
    pattern = os.path.expanduser(pattern)
    return os.path.realpath(pattern).replace(os.sep, "/") if os.path.isabs(pattern) else pattern


def _native(path: str) -> str:
    return path.replace("\\", "/").replace("/", os.sep)


@cache
def credentials_in(workspace: str, home: str | None) -> tuple[Rule, ...]:
    """Started in the home folder, a task would otherwise read these unasked."""
    paths = (expanded(f"~/{name}", home) for name in _CREDENTIALS)
    inside = (path for path in paths if within(*(_native(each) for each in (path, workspace))))
    return tuple(Rule("ask", "path", literal(path), reason="it holds credentials") for path in inside)
