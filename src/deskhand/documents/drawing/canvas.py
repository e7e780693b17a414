"""The pages of a PDF as pictures."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import pypdfium2 as pdfium
from PIL import Image as pillow
from PIL import ImageOps

from deskhand.core.errors import DeskhandError
from deskhand.core.messages import Image
from deskhand.documents.document import Document
from deskhand.documents.images import view
from deskhand.documents.pdf.opening import opened

_SIDE = 1568
"""What `view` passes on without scaling it again."""
_LARGEST_ZOOM = 2.5
_MARGIN = 6


@contextmanager
def pages_of(document: Document) -> Iterator[pdfium.PdfDocument]:
    try:
        with opened(document) as pdf:
            yield pdf
    except pdfium.PdfiumError as error:
        raise DeskhandError(f"That page of {document.name} is damaged. Get another copy.") from error


def whole(page: pdfium.PdfPage) -> Image:
    return _encoded(_drawn(page, (_SIDE - 1) / max(page.get_size())))


def trimmed(page: pdfium.PdfPage) -> Image:
    """Without the white paper round what is on it."""
    width, height = page.get_size()
    box = ImageOps.invert(_drawn(page, 1).convert("L")).getbbox() or (0, 0, width, height)
    left, top = max(box[0] - _MARGIN, 0), max(box[1] - _MARGIN, 0)
    right, bottom = min(box[2] + _MARGIN, width), min(box[3] + _MARGIN, height)
    zoom = min((_SIDE - 2) / max(right - left, bottom - top), _LARGEST_ZOOM)
    return _encoded(_drawn(page, zoom, (left, height - bottom, width - right, top)))


def _drawn(page: pdfium.PdfPage, zoom: float, crop: tuple[float, ...] = (0, 0, 0, 0)) -> pillow.Image:
    picture: pillow.Image = page.render(scale=zoom, crop=crop).to_pil()
    return picture


def _encoded(picture: pillow.Image) -> Image:
    picture.save(out := io.BytesIO(), "BMP")
    return view("The picture", out)[1]
