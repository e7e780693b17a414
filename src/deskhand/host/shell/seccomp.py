"""A system call filter for the ways out that namespaces leave open.

- A new user namespace can drop the mounts that protect a path.
- A vsock ignores the network namespace. In WSL2 it leads to Windows.
- The kernel's keyrings are shared with the user's session.
- io_uring and clone3 do the above with arguments that a filter cannot see.
"""

import errno
import struct
from functools import cache
from typing import NamedTuple


class _Calls(NamedTuple):
    architecture: int
    socket: int
    clone: int
    unshare: int
    keyrings: tuple[int, ...]


MACHINES = {
    "x86_64": _Calls(0xC000003E, socket=41, clone=56, unshare=272, keyrings=(248, 249, 250)),
    "aarch64": _Calls(0xC00000B7, socket=198, clone=220, unshare=97, keyrings=(217, 218, 219)),
    "riscv64": _Calls(0xC00000F3, socket=198, clone=220, unshare=97, keyrings=(217, 218, 219)),
}
_IO_URING_SETUP, _CLONE3, _X32_CALL = 425, 435, 0x40000000
_AF_VSOCK, _CLONE_NEWUSER = 40, 0x10000000

_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT = 0, 4, 16
_ALLOW, _FAIL = 0x7FFF0000, 0x00050000


@cache
def filter_program(machine: str) -> bytes:
    calls = MACHINES[machine]
    # ENOSYS makes libraries fall back on the older call, which the filter can judge.
    absent = _step(_RETURN, _FAIL | errno.ENOSYS)
    program = _step(_LOAD, _ARCHITECTURE) + _step(_IF_EQUAL, calls.architecture, skip_if_so=1) + absent
    program += _step(_LOAD, _NUMBER) + _step(_IF_ANY_BIT, _X32_CALL, skip_if_not=1) + absent
    for number in (*calls.keyrings, _IO_URING_SETUP, _CLONE3):
        program += _step(_IF_EQUAL, number, skip_if_not=1) + absent
    program += _refuse(calls.socket, _IF_EQUAL, _AF_VSOCK)
    program += _refuse(calls.clone, _IF_ANY_BIT, _CLONE_NEWUSER)
    program += _refuse(calls.unshare, _IF_ANY_BIT, _CLONE_NEWUSER)
    return program + _step(_RETURN, _ALLOW)


def _refuse(number: int, test: int, first_argument: int) -> bytes:
    return (
        _step(_IF_EQUAL, number, skip_if_not=4)
        + _step(_LOAD, _FIRST_ARGUMENT)
        + _step(test, first_argument, skip_if_not=1)
        + _step(_RETURN, _FAIL | errno.EPERM)
        + _step(_RETURN, _ALLOW)
    )


def _step(code: int, value: int, skip_if_so: int = 0, skip_if_not: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_so, skip_if_not, value)
