"""Containers for tests. No library here writes OLE files, or a zip's names in a code page."""

import io
import struct
import zipfile

_END, _FREE, _FAT = 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFD


def zipped(files: dict[str, bytes | str], *, names_in: str = "", locked: str = "") -> bytes:
    class Entry(zipfile.ZipInfo):
        def _encodeFilenameFlags(self):
            name, flags = (self.filename.encode(names_in), 0) if names_in else super()._encodeFilenameFlags()
            return name, flags | (self.filename == locked)

    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, data in files.items():
            archive.writestr(Entry(name, (2026, 3, 4, 5, 6, 0)), data, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def compound(tree: dict) -> bytes:
    """An OLE file of under 64 KB, with bytes as streams and dictionaries as storages."""
    fat, small_fat, sectors, small = [_FAT], [], bytearray(), bytearray()

    def store(data: bytes, table: list[int], area: bytearray, unit: int) -> int:
        start, count = len(table), -(-len(data) // unit)
        table += [*range(start + 1, start + count), _END][:count]
        area += data.ljust(count * unit, b"\0")
        return start if count else _END

    entries = [["Root Entry", 5, _FREE, _FREE, 0, 0]]

    def add(children: dict) -> int:
        following = _FREE
        for name, content in children.items():
            if isinstance(content, dict):
                entry = [name, 1, following, add(content), 0, 0]
            else:
                place = (small_fat, small, 64) if len(content) < 4096 else (fat, sectors, 512)
                entry = [name, 2, following, _FREE, store(content, *place), len(content)]
            following = len(entries)
            entries.append(entry)
        return following

    entries[0][3] = add(tree)
    directory_at = len(fat)
    store(bytes(128 * len(entries)), fat, sectors, 512)
    table = struct.pack(f"<{len(small_fat)}I", *small_fat)
    table_at = store(table, fat, sectors, 512)
    entries[0][4:] = store(bytes(small), fat, sectors, 512), len(small)
    for index, (name, kind, right, child, start, size) in enumerate(entries):
        fields = (name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, _FREE, right, child, start, size)
        struct.pack_into("<64sHBB3I36xIQ", sectors, (directory_at - 1) * 512 + index * 128, *fields)
    counts = (0, 1, directory_at, 0, 4096, table_at, -(-len(table) // 512), _END, 0, 0)
    header = struct.pack("<8s16x5H6x10I", bytes.fromhex("d0cf11e0a1b11ae1"), 0x3E, 3, 0xFFFE, 9, 6, *counts)
    return header.ljust(512, b"\xff") + struct.pack(f"<{len(fat)}I", *fat).ljust(512, b"\xff") + sectors


def workbook(**sheets: list[list]) -> bytes:
    import openpyxl

    book, out = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()
