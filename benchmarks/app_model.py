"""A Chat Completions server that keeps a task writing files, or streams numbered tokens and keeps time."""

import json
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

STREAM, TOKENS = "Stream some tokens.", 100


class PacedModel(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.sent: list[float] = []
        """When each token left."""
        self.steps = count()

    def handle_error(self, *_: object) -> None:
        """A task that is stopped hangs up."""


class Handler(BaseHTTPRequestHandler):
    server: PacedModel
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/event-stream\r\n\r\n")
        if STREAM in str(request["messages"][-2:]):
            self._stream()
        else:
            self._write_a_file()
        self.wfile.write(b"data: [DONE]\n\n")

    def _stream(self) -> None:
        time.sleep(2)  # The page is still drawing the message that asked for it.
        for n in range(TOKENS):
            self.server.sent.append(time.time())
            self._send({"content": f"token{n}x "})
            time.sleep(0.05)
        time.sleep(1)
        self._send({}, "stop")

    def _write_a_file(self) -> None:
        time.sleep(0.1)
        arguments = json.dumps({"path": "count.txt", "content": str(n := next(self.server.steps))})
        function = {"name": "write_file", "arguments": arguments}
        calls = [{"index": 0, "id": f"call_{n}", "type": "function", "function": function}]
        self._send({"content": f"This is the report, part {n}.", "tool_calls": calls}, "tool_calls")

    def _send(self, delta: dict[str, object], finish: str | None = None) -> None:
        chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}
        self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())
