"""The properties of an Outlook message, recipient or attachment, as [MS-OXMSG] stores them."""

import struct
from collections import defaultdict
from typing import BinaryIO

import olefile

_UNICODE, _NARROW, _BINARY, _OBJECT = "001F", "001E", "0102", "000D"
TOP_HEADER, EMBEDDED_HEADER, _OTHER_HEADER = 32, 24, 8


class Storage:
    def __init__(self, file: BinaryIO) -> None:
        file.seek(0)
        self.ole = olefile.OleFileIO(file)
        self.folders: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
        for *folder, name in self.ole.listdir(storages=True):
            self.folders[tuple(folder)][name.upper()] = name


class Properties:
    def __init__(self, storage: Storage, path: tuple[str, ...], header: int) -> None:
        self._storage, self._path = storage, path
        self._names = storage.folders[path]
        table = (self._stream("__properties_version1.0") or b"")[header:]
        rows = struct.iter_unpack("<HHIQ", table[: len(table) // 16 * 16])
        self._numbers: dict[int, int] = {
            tag: value if kind == 0x40 else value & 0xFFFFFFFF for kind, tag, _, value in rows
        }

    def number(self, tag: int) -> int:
        return self._numbers.get(tag, 0)

    def binary(self, tag: int) -> bytes | None:
        return self._stream(_name(tag, _BINARY))

    def text(self, tag: int) -> str | bytes:
        """Bytes where the message is in a code page."""
        if wide := self._stream(_name(tag, _UNICODE)):
            return wide.decode("utf-16-le", "replace").rstrip("\0")
        return (self._stream(_name(tag, _NARROW)) or b"").rstrip(b"\0")

    def message(self, tag: int) -> "Properties | None":
        name = self._names.get(_name(tag, _OBJECT).upper())
        if name and "__PROPERTIES_VERSION1.0" in self._storage.folders[(*self._path, name)]:
            return Properties(self._storage, (*self._path, name), EMBEDDED_HEADER)
        return None

    def children(self, kind: str) -> list["Properties"]:
        start = f"__{kind}_version1.0_".upper()
        names = [name for key, name in sorted(self._names.items()) if key.startswith(start)]
        return [Properties(self._storage, (*self._path, name), _OTHER_HEADER) for name in names]

    def _stream(self, name: str) -> bytes | None:
        if name.upper() not in self._names:
            return None
        return self._storage.ole.openstream([*self._path, name]).read()


def _name(tag: int, kind: str) -> str:
    return f"__substg1.0_{tag:04X}{kind}"
