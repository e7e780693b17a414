"""A wire that breaks at a commit, and a process that freezes."""

import asyncio
import os
import select
import signal
import socket
import threading
from contextlib import suppress

from deskhand.core.events import SYSTEM, UserTold
from deskhand.settings.folders import Folders
from deskhand.store.database import transaction
from deskhand.store.journal import Journal, LeaseLost
from deskhand.store.leases import Leases


class Wire:
    """Passes all on to the tests' server. Of the next commit it can lose the "request" or the "answer"."""

    def __init__(self, postgres):
        self.losing, self.on_loss, self._server = None, lambda: None, str(postgres.folder / ".s.PGSQL.5432")
        self._listener = socket.create_server(("127.0.0.1", 0))
        login, port = postgres.url.partition("@")[0], self._listener.getsockname()[1]
        self.url = f"{login}@127.0.0.1:{port}/{postgres.database}?sslmode=disable&gssencmode=disable"
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._carry, args=self._listener.accept()[:1], daemon=True).start()

    def _carry(self, client):
        with suppress(OSError), client, socket.socket(socket.AF_UNIX) as server:
            server.connect(self._server)
            ends = select.poll()
            for end in (client, server):
                ends.register(end, select.POLLIN)
            while True:
                source, target = (
                    (client, server) if ends.poll()[0][0] == client.fileno() else (server, client)
                )
                if not (data := source.recv(1 << 16)):
                    return None
                if self.losing and source is client and b"INTO receipts" in data:
                    if self.losing == "answer":
                        server.sendall(data)
                        server.recv(1 << 16)
                    self.losing = None
                    return self.on_loss()
                target.sendall(data)


def freeze_in_a_transaction(home, url, task_id, report):
    """With the task's lease. When it is woken, it reports what it then finds."""
    from deskhand.store.postgres import connection, presence

    presence.SILENT_SECONDS, connection.FROZEN_SECONDS = 2, 1

    async def hold():
        journal = Journal(Folders.find(home), url)
        leases, freezes = Leases(journal.database), [signal.SIGSTOP]

        def write(connection):
            with transaction(connection):
                journal.write(connection, task_id, [UserTold("stale")], SYSTEM, epoch=epoch)
                if freezes:
                    signal.pthread_kill(threading.get_ident(), freezes.pop())

        async with leases.attempt(task_id) as epoch:
            try:
                await journal.database.run(write)
            except LeaseLost:
                await leases.lost(task_id)
                report.send("fenced, and told")
        await journal.database.close()

    os.chdir(home)
    asyncio.run(hold())
