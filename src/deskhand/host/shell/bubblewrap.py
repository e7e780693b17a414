"""The Linux sandbox."""

import os
import re
import signal
import socket
import sys
import threading
from contextlib import ExitStack, suppress
from contextvars import copy_context

from deskhand.core import fencing
from deskhand.core.errors import DeskhandError
from deskhand.host.opening import handle
from deskhand.host.shell.confinement import Confinement, Share
from deskhand.host.shell.environment import NOTHING, Additions, sandboxed_environment
from deskhand.host.shell.installation import script
from deskhand.host.shell.launch import LEFT_CHILDREN, Launch, posix_shell, system_program
from deskhand.host.shell.layout import above
from deskhand.host.shell.mounts import mount_arguments
from deskhand.host.shell.seccomp import MACHINES, filter_program

NAME = "bubblewrap"

_PROXY_PORT = 3128
_ISOLATION = (
    *("--unshare-all", "--cap-drop", "ALL", "--new-session", "--die-with-parent"),
    # With bubblewrap's own first process it would exit while the rest of the tree was still dying.
    "--as-pid-1",
)

# --die-with-parent misses a death that comes while the sandbox is built, so nothing runs until Deskhand has
# answered from outside: this script, or the proxy's listener. The pause lets the likes of `> >(tee log)`
# finish. When this script exits, the kernel ends everything else in the sandbox.
_SUPERVISOR = f"""
shell=$1 command=$2
shift 2
if [ $# = 0 ]; then echo >&0 && read -r _; else "$@"; fi || exit
exec </dev/null
(exec "$shell" -c "$command" 2>&1)
status=$?
kill -0 -1 2>/dev/null && sleep 0.1 && kill -0 -1 2>/dev/null && echo {LEFT_CHILDREN} >&2
exit $status
"""


def prepare(
    command: str,
    cwd: str,
    temp: str,
    confinement: Confinement,
    held: ExitStack,
    additions: Additions = NOTHING,
) -> Launch:
    program, rules = _program(), _filter(held)
    first = _FirstProcess(held)
    scratch = temp if temp in confinement.writable else "/tmp"
    argv = [*_outer_wall(program, confinement), program, *_ISOLATION]
    argv += ["--seccomp", str(rules), "--info-fd", str(first.info_fd)]
    mounts, handles = _held_fast(mount_arguments(confinement), confinement.shifting, held)
    argv += [*mounts, "--chdir", cwd]
    argv += [
        "--",
        "/bin/sh",
        "-c",
        _limiting(confinement.share) + _SUPERVISOR,
        "sandbox",
        posix_shell(),
        command,
    ]
    ours, theirs = map(held.enter_context, socket.socketpair())
    door, port = (ours, _PROXY_PORT) if confinement.may_reach else (None, None)
    if door:
        argv += [sys.executable, "-I", "-S", script("listener.py"), str(port)]
    else:
        threading.Thread(target=copy_context().run, args=(_answer, ours), daemon=True).start()
    env, passed = sandboxed_environment(scratch, port, additions), (rules, first.info_fd, *handles)
    return Launch(argv, env, theirs.fileno(), pass_fds=passed, stop=first.stop, proxy_socket=door)


def _limiting(share: Share | None) -> str:
    """Inside, where only this sandbox's processes count. One that fails was set lower already."""
    if not share:
        return ""
    # Programs reserve more memory than they use. Shells differ in the letter for processes.
    limits = {"d": 2 * share.memory >> 10, "f": share.largest_file >> 9, "c": 0}
    limits |= dict.fromkeys("up", share.processes)
    return "".join(f"ulimit -{letter} {most} 2>/dev/null;" for letter, most in limits.items())


def _outer_wall(program: str, confinement: Confinement) -> list[str]:
    """A sandbox to build the real one in, where one mount lies within another that a command can change.

    bubblewrap makes a missing place to mount on, and a link on the way there can lead it anywhere.
    """
    shown, shifting = (*confinement.writable, *confinement.readable), confinement.shifting
    unsteady = {path for path in shown if shifting in above(path)}
    if all(unsteady.isdisjoint(above(path)) for path in (*shown, *confinement.hidden)):
        return []
    tops = {next((x for x in confinement.anchors if x in above(path)), path) for path in confinement.writable}
    binds = (word for top in ("/proc", *sorted(tops)) for word in ("--bind", top, top))
    return [program, "--die-with-parent", "--ro-bind", "/", "/", "--dev-bind", "/dev", "/dev", *binds, "--"]


def _held_fast(mounts: list[str], shifting: str, held: ExitStack) -> tuple[list[str], list[int]]:
    """By name, bubblewrap would follow a link. By descriptor it checks what it has mounted, and closes it."""
    handles = []
    for n, word in enumerate(mounts if shifting else ()):
        if word in ("--bind", "--ro-bind") and mounts[n + 1].startswith(f"{shifting}/"):
            handles.append(descriptor := handle(mounts[n + 1]))
            held.callback(os.close, descriptor)
            mounts[n : n + 2] = f"{word}-fd", str(descriptor)
    return mounts, handles


def _answer(sandbox: socket.socket) -> None:
    with suppress(OSError):
        if sandbox.recv(1):
            try:
                fencing.check()
                sandbox.send(b"\n")
            except fencing.Fenced:
                sandbox.shutdown(socket.SHUT_WR)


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
        # Not a pipe: were Deskhand dead, bubblewrap would die writing to it, and its child wait for ever.
        self.info_fd = os.memfd_create("sandbox")
        held.callback(os.close, self.info_fd)

    def stop(self, force: bool) -> None:
        if found := re.search(rb'"child-pid": *(\d+)\D', os.pread(self.info_fd, 4096, 0)):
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
