"""PDFs made for a test, and read as a model would."""

import io
import re

import pypdf
import pypdfium2
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from deskhand.documents.document import Document, Wanted
from deskhand.documents.pdf import reader

SONG = "STSong-Light"
pdfmetrics.registerFont(UnicodeCIDFont(SONG))
pdfmetrics.registerFont(TTFont("Vera", "Vera.ttf"))


def made(*pages, size=(600, 800), **options):
    """Each page is its text, or a function that draws it."""
    out = io.BytesIO()
    canvas = Canvas(out, size, **options)
    for page in pages:
        (page if callable(page) else written(page))(canvas)
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def written(text, font="Helvetica", size=12):
    """Tabs part columns."""

    def draw(canvas):
        canvas.setFont(font, size)
        for row, line in enumerate(text.splitlines()):
            for column, cell in enumerate(line.split("\t")):
                canvas.drawString(40 + 110 * column, canvas._pagesize[1] - 50 - row * size * 1.6, cell)

    return draw


def edited(data, change):
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(data))
    change(writer)
    writer.write(out := io.BytesIO())
    return out.getvalue()


def photographed(text, size=(400, 200)):
    with pypdfium2.PdfDocument(
        made(written(text, "Helvetica" if text.isascii() else SONG), size=size)
    ) as pdf:
        return pdf[0].render(2).to_pil().convert("RGB")


def scanned(picture, stamp=""):
    def draw(canvas):
        canvas.setPageSize(size := (picture.width / 2, picture.height / 2))
        canvas.drawImage(ImageReader(picture), 0, 0, *size)
        canvas.drawString(20, 10, stamp)

    return draw


def document(data, **options):
    return Document("a.pdf", io.BytesIO(data), **options)


def text(data, part=None, offset=None, limit=None, tokens=8000):
    return reader.read(document(data), Wanted(tokens, part, offset, limit)).text


def lines(data, part="1"):
    return text(data, part).splitlines()[1:-1]


def following(shown):
    """The arguments that its footer gives for reading on."""
    found = re.search(r'part="([\d-]+)"(?:, offset=(\d+))?\.\]$', shown)
    return found and (found[1], int(found[2] or 1))
