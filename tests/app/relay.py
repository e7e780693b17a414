import asyncio
from contextlib import suppress


class Relay:
    """Stands between the browser and a test's server, so that the test can cut their connections."""

    def __init__(self, server):
        self._port, self._writers, self.down = server.port, [], False

    async def __aenter__(self):
        self._listener = await asyncio.start_server(self._join, "127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{self._listener.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._listener.close()
        self.cut()

    def cut(self):
        self.down = True
        while self._writers:
            self._writers.pop().transport.abort()

    async def _join(self, asked, answering):
        if self.down:
            return answering.transport.abort()
        answered, asking = await asyncio.open_connection("127.0.0.1", self._port)
        self._writers += [answering, asking]
        return await asyncio.gather(_pass_on(asked, asking), _pass_on(answered, answering))


async def _pass_on(reader, writer):
    with suppress(ConnectionError):
        while data := await reader.read(65536):
            writer.write(data)
    writer.close()
