"""The Linux sandbox."""

import os
import re
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress

from deskhand.core.errors import DeskhandError
from deskhand.host.shell.confinement import Confinement
from deskhand.host.shell.environment import sandboxed_environment
from deskhand.host.shell.installation import script
from deskhand.host.shell.launch import LEFT_CHILDREN, Launch, posix_shell, system_program
from deskhand.host.shell.mounts import mount_arguments
from deskhand.host.shell.seccomp import MACHINES, filter_program

NAME = "bubblewrap"

_PROXY_PORT = 3128
_ISOLATION = (
    *("--unshare-all", "--cap-drop", "ALL", "--new-session", "--die-with-parent"),
    # With bubblewrap's own first process it would exit while the rest of the tree was still dying.
    "--as-pid-1",
)

# The first write fails if Deskhand died before --die-with-parent took hold. The pause lets the likes of
# `> >(tee log)` finish. When this script exits, the kernel ends everything else in the sandbox.
_SUPERVISOR = f"""
echo >&2 || exit
shell=$1 command=$2
shift 2
"$@" || exit
exec </dev/null
(exec "$shell" -c "$command" 2>&1)
status=$?
kill -0 -1 2>/dev/null && sleep 0.1 && kill -0 -1 2>/dev/null && echo {LEFT_CHILDREN} >&2
exit $status
"""


def prepare(command: str, cwd: str, temp: str, confinement: Confinement, held: ExitStack) -> Launch:
    program, rules = _program(), _filter(held)
    first = _FirstProcess(held)
    scratch = temp if temp in confinement.writable else "/tmp"
    argv = [program, *_ISOLATION, "--seccomp", str(rules), "--info-fd", str(first.info_fd)]
    argv += [*mount_arguments(confinement), "--chdir", cwd]
    argv += ["--", "/bin/sh", "-c", _SUPERVISOR, "sandbox", posix_shell(), command]
    ours, stdin, port = None, subprocess.DEVNULL, None
    if confinement.may_reach:
        ours, theirs = map(held.enter_context, socket.socketpair())
        stdin, port = theirs.fileno(), _PROXY_PORT
        argv += [sys.executable, "-I", "-S", script("listener.py"), str(port)]
    env = sandboxed_environment(scratch, port)
    return Launch(argv, env, stdin, pass_fds=(rules, first.info_fd), stop=first.stop, proxy_socket=ours)


def advice(failure: str) -> str:
    """How to mend a sandbox that failed to start with this message."""
    if "Unknown option" in failure:
        return "Install bubblewrap 0.8 or later."
    if _setting("kernel/apparmor_restrict_unprivileged_userns") == "1":
        return (
            "AppArmor forbids it user namespaces, as on Ubuntu 24.04. Put `profile bwrap /usr/bin/bwrap "
            "flags=(unconfined) { userns, }` after a line `abi <abi/4.0>,` in /etc/apparmor.d/bwrap, "
            "then run `sudo apparmor_parser -r /etc/apparmor.d/bwrap`."
        )
    for name, value in (("kernel/unprivileged_userns_clone", 1), ("user/max_user_namespaces", 15000)):
        if _setting(name) == "0":
            return f"User namespaces are off. Run `sudo sysctl -w {name.replace('/', '.')}={value}`."
    return "It needs user namespaces and a /proc of its own, which WSL1 and most containers do not allow."


class _FirstProcess:
    """Process 1 of the sandbox, by the number that bubblewrap reports for it."""

    def __init__(self, held: ExitStack) -> None:
        self._source, self.info_fd = os.pipe()
        held.callback(os.close, self._source)
        held.callback(os.close, self.info_fd)
        os.set_blocking(self._source, False)
        self._info = b""

    def stop(self, force: bool) -> None:
        with suppress(BlockingIOError):
            self._info += os.read(self._source, 4096)
        if found := re.search(rb'"child-pid": *(\d+)\D', self._info):
            with suppress(ProcessLookupError):
                if force:
                    os.kill(int(found[1]), signal.SIGKILL)
                else:
                    os.killpg(int(found[1]), signal.SIGTERM)


def _program() -> str:
    if program := system_program("bwrap"):
        return program
    raise DeskhandError(
        "bubblewrap is not installed. Install it with the system's package manager, "
        "such as `sudo apt install bubblewrap` or `sudo dnf install bubblewrap`."
    )


def _filter(held: ExitStack) -> int:
    machine = os.uname().machine
    if machine not in MACHINES:
        raise DeskhandError(f"The sandbox runs on {', '.join(MACHINES)}, and this machine is {machine}.")
    source, sink = os.pipe()
    held.callback(os.close, source)
    os.write(sink, filter_program(machine))
    os.close(sink)
    return source


def _setting(name: str) -> str | None:
    with suppress(OSError), open(f"/proc/sys/{name}") as file:
        return file.read().strip()
    return None
