"""Pressing a control over a connection of its own.

When a press opens a dialog, GTK answers nothing more on that connection until the dialog closes.
"""

import os
import socket
from contextlib import ExitStack

from jeepney import DBusAddress, MessageType, Parser, new_method_call
from jeepney.io.blocking import prep_socket

_SECONDS = 10


def press(socket_path: str, device: int | None, path: str, action: int) -> bool | None:
    """Whether the program took it, or None if it was not reached. The socket has to lie on `device`."""
    with ExitStack() as held:
        try:
            held.callback(os.close, found := os.open(socket_path, os.O_PATH))
            if device not in (None, os.fstat(found).st_dev):
                return None
            way: socket.socket = held.enter_context(prep_socket(f"/proc/self/fd/{found}", timeout=_SECONDS))
        except (OSError, ValueError):
            return None
        control = DBusAddress(path, "org.a11y.atspi.Peer", "org.a11y.atspi.Action")
        way.settimeout(_SECONDS)
        way.sendall(new_method_call(control, "DoAction", "i", (action,)).serialise(1))
        parser = Parser()
        while data := way.recv(4096):
            for message in parser.feed(data):
                if message.header.message_type is not MessageType.signal:
                    return message.header.message_type is MessageType.method_return
        return True
