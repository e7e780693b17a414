"""Workbooks as scripts write them."""

import io
import zipfile

import openpyxl
import xlsxwriter

from deskhand.documents.document import Document


def document(data, name="book.xlsx"):
    return Document(name, io.BytesIO(data))


def saved(book):
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def by_openpyxl(*rows, then=None, **cells):
    book = openpyxl.Workbook()
    book.active.title = "Data"
    for row in rows:
        book.active.append(row)
    for address, value in cells.items():
        book.active[address] = value
    if then:
        then(book.active)
    return saved(book)


def by_xlsxwriter(fill, **options):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out, options) as book:
        fill(book, book.add_worksheet("Data"))
    return out.getvalue()


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def patched(data, old, new, part="xl/worksheets/sheet1.xml"):
    contents = parts(data)
    assert old.encode() in contents[part]
    contents[part] = contents[part].replace(old.encode(), new.encode())
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return out.getvalue()
