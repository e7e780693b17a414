"""Append-only lists of events: one for each task, and the desk's own."""

import json
import time
from collections.abc import Sequence
from pathlib import Path

from deskhand.blobs.store import BlobStore
from deskhand.core.codec import canonical, decode
from deskhand.core.errors import DeskhandError
from deskhand.core.events import EVENT_TYPES, Actor, Event, Record
from deskhand.store.chain import Signer, digest_of, link
from deskhand.store.database import Connection, Database, snapshot, transaction

DESK = "desk"
_INLINE = 32 * 1024


class Outdated(Exception):
    """Someone else appended first."""


class LeaseLost(DeskhandError):
    pass


class Altered(DeskhandError):
    def __init__(self, list_id: str) -> None:
        super().__init__(f"The record of {list_id} was altered. Run `deskhand audit verify`.")


class Journal:
    def __init__(self, folder: Path) -> None:
        self.database = Database(folder / "journal.db")
        self.signer = Signer(folder / "signing" / "journal.key")
        self._blobs = BlobStore(folder / "blobs")

    async def append(
        self,
        list_id: str,
        events: Sequence[Event],
        actor: Actor,
        *,
        after: int | None = None,
        epoch: int | None = None,
        durable: bool = True,
    ) -> list[Record]:
        """All or nothing, if the list ends at `after` and its lease is still at `epoch`."""

        def work(connection: Connection) -> list[Record]:
            with transaction(connection, durable=durable):
                return self.write(connection, list_id, events, actor, after, epoch)

        return await self.database.run(work)

    async def read(self, list_id: str, after: int = 0) -> list[Record]:
        return await self.database.run(lambda connection: self.records(connection, list_id, after))

    def write(
        self,
        connection: Connection,
        list_id: str,
        events: Sequence[Event],
        actor: Actor,
        after: int | None = None,
        epoch: int | None = None,
    ) -> list[Record]:
        """Append inside the caller's transaction."""
        seq, head = self._head(connection, list_id, after, epoch)
        records = [Record(seq + n, round(time.time(), 3), actor, event) for n, event in enumerate(events, 1)]
        for record in records:
            head = self._insert(connection, list_id, record, head)
        self._blobs.sync()
        seq += len(records)
        connection.execute(
            "INSERT INTO heads (list, seq, hash, signature) VALUES (?, ?, ?, ?) ON CONFLICT (list) "
            "DO UPDATE SET seq = excluded.seq, hash = excluded.hash, signature = excluded.signature",
            (list_id, seq, head, self.signer.sign(list_id, seq, head)),
        )
        return records

    def whole(self, connection: Connection, list_id: str) -> list[Record]:
        """All of a list, if it leads to its signed head. Nothing is acted on, or added to, that does not."""
        query = "SELECT seq, at, actor, type, digest FROM events WHERE list = ? ORDER BY seq"
        with snapshot(connection):
            records, head = self.records(connection, list_id), ""
            for seq, at, actor, kind, digest in connection.execute(query, (list_id,)):
                head = link(head, list_id, seq, at, json.loads(actor), kind, digest)
            if not records or self._head(connection, list_id, None, None) != (len(records), head):
                raise Altered(list_id)
        return records

    def records(
        self, connection: Connection, list_id: str, after: int = 0, *, skipping: str = ""
    ) -> list[Record]:
        rows = connection.execute(
            "SELECT seq, at, actor, type, data, digest FROM events "
            "WHERE list = ? AND seq > ? AND type != ? ORDER BY seq",
            (list_id, after, skipping),
        )
        records = []
        for seq, at, actor, kind, data, digest in rows:
            try:
                payload = self.payload(data, digest)
                if digest_of(payload) != digest:
                    raise DeskhandError("it was altered")
                records.append(Record(seq, at, decode(Actor, actor), decode(EVENT_TYPES[kind], payload)))
            except (DeskhandError, KeyError, ValueError, TypeError) as error:
                cause = error if isinstance(error, DeskhandError) else f"{kind} is not in a known format"
                raise DeskhandError(
                    f"Event {seq} of {list_id} cannot be read: {cause}. Run `deskhand audit verify`."
                ) from error
        return records

    def payload(self, data: str | None, digest: str) -> bytes:
        if data is not None:
            return data.encode() if isinstance(data, str) else data
        with self._blobs.open(digest) as blob:
            return blob.read()

    def _head(
        self, connection: Connection, list_id: str, after: int | None, epoch: int | None
    ) -> tuple[int, str]:
        row = connection.execute("SELECT seq, hash, signature, epoch FROM heads WHERE list = ?", (list_id,))
        seq, head, signature, current_epoch = row.fetchone() or (0, "", None, 0)
        if epoch is not None and epoch != current_epoch:
            raise LeaseLost(f"Another runner has taken over task {list_id}.")
        if signature is None:
            self._begin(connection, list_id)
        # Signing on top of a forged head would make the forgery ours. Ed25519 signs deterministically.
        elif signature != self.signer.sign(list_id, seq, head):
            raise Altered(list_id)
        if after is not None and after != seq:
            raise Outdated
        return seq, head

    def _begin(self, connection: Connection, list_id: str) -> None:
        """The desk's list is the first. To begin it again would hide the tasks that it no longer names."""
        if not connection.execute("SELECT 1 FROM heads UNION ALL SELECT 1 FROM events LIMIT 1").fetchone():
            self.signer.create()
        elif list_id == DESK:
            raise Altered(list_id)

    def _insert(self, connection: Connection, list_id: str, record: Record, previous: str) -> str:
        data, kind = canonical(record.event), type(record.event).__name__
        digest = self._blobs.put(data) if len(data) > _INLINE else digest_of(data)
        head = link(previous, list_id, record.seq, record.at, record.actor, kind, digest)
        inline = None if len(data) > _INLINE else data.decode()
        connection.execute(
            "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (list_id, record.seq, record.at, canonical(record.actor).decode(), kind, inline, digest, head),
        )
        return head
