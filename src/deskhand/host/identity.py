"""Who is at this machine, and in which login session."""

import getpass
import os
import platform
import sys
from contextlib import suppress
from pathlib import Path

from deskhand.core.events import Binding


def local_binding(session: str | None = None) -> Binding:
    """`session` is the system's word, which counts for more than the environment's."""
    try:
        account = getpass.getuser()
    except (KeyError, OSError):
        account = f"uid {os.getuid()}"
    return Binding(account, machine_name(), _session(session))


def machine_name() -> str:
    return os.environ.get("DESKHAND_MACHINE", "").strip() or platform.node() or "this computer"


def _session(known: str | None) -> str:
    named = (os.environ.get(name) for name in ("XDG_SESSION_ID", "SECURITYSESSIONID", "SESSIONNAME"))
    session = known or next(filter(None, named), "console")
    if sys.platform == "linux":
        # Session numbers start again at every boot.
        with suppress(OSError):
            return f"{session}@{Path('/proc/sys/kernel/random/boot_id').read_text()[:8]}"
    return session
