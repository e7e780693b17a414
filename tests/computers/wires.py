"""What lies between a hub and a joined computer in tests: a relay that can be cut, and a network apart."""

import fcntl
import os
import socket
import struct
import sys
import threading
import time
from contextlib import suppress

PORT = 7000
"""Inside the namespace."""
_BEAT = {"out": 5, "back": 9}
"""Its most bytes on the wire."""


class Relay:
    """Passes on connections to `dial()`. It can lose what goes one way, and counts the changes of way."""

    def __init__(self, listener, dial):
        self.open, self.ways = True, []
        self.losing = None
        """`out`, which is from the hub, or `back`."""
        self.latency = 0
        """Of the first answer. With none, it could overtake a call made side by side with its own."""
        self._listener, self._dial, self._ends = listener, dial, []
        threading.Thread(target=self._accept, daemon=True).start()

    @classmethod
    def to(cls, port, listener=None):
        listener = listener or socket.create_server(("127.0.0.1", 0))
        return cls(listener, lambda: socket.create_connection(("127.0.0.1", port)))

    @property
    def url(self):
        return f"http://127.0.0.1:{self._listener.getsockname()[1]}"

    @property
    def round_trips(self):
        return list(zip(self.ways, self.ways[1:], strict=False)).count(("out", "back"))

    def cut(self):
        self.open = False
        for end in self._ends:
            _shut(end)

    def mend(self):
        self.losing, self.open = None, True

    def close(self):
        self.cut()
        _shut(self._listener)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                try:
                    far = self._dial() if self.open else None
                except OSError:
                    far = None
                if not far:
                    near.close()
                    continue
                self._ends += [near, far]
                for ends in ((near, far, "back"), (far, near, "out")):
                    threading.Thread(target=self._pass, args=ends, daemon=True).start()

    def _pass(self, source, target, way):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                if self.losing == way:
                    continue
                if len(data) > _BEAT[way]:
                    time.sleep(self.latency if way == "back" and way not in self.ways else 0)
                    self.ways.append(way)
                target.sendall(data)
        _shut(target)


def _shut(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)


def _in_the_namespace(door, *arguments):
    """Runs `deskhand`. Its network has only loopback, where one port leads out through a socket file."""
    set_flags, up = 0x8914, 1
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, set_flags, struct.pack("16sH14x", b"lo", up))

    def dial():
        (end := socket.socket(socket.AF_UNIX)).connect(door)
        return end

    Relay(socket.create_server(("127.0.0.1", PORT)), dial)
    from deskhand.__main__ import main

    sys.argv = ["deskhand", *arguments]
    main()


if __name__ == "__main__":
    del sys.path[0]
    os.chdir("/")
    _in_the_namespace(*sys.argv[1:])
