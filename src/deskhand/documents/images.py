"""Pictures: decoded within a pixel limit, and scaled to what every provider accepts."""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from PIL import Image as pillow
from PIL import ImageOps, UnidentifiedImageError

from deskhand.core import messages
from deskhand.core.errors import DeskhandError

_MOST_PIXELS = 80_000_000
_LONGEST_SIDE = 1568
_LARGEST_PNG = 1_500_000
# Pillow's other decoders are seldom needed, and one of them starts Ghostscript.
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP")

# Its threshold is above ours, so the warning would only repeat a refusal.
warnings.filterwarnings("ignore", category=pillow.DecompressionBombWarning)


def describe(name: str, file: BinaryIO) -> str:
    """Format and size, once all the pixels of the first frame have been decoded."""
    with _decoded(name, file) as picture:
        return _description(picture)


def view(name: str, file: BinaryIO) -> tuple[str, messages.Image]:
    with _decoded(name, file) as picture:
        description = _description(picture)
        shown = _on_white(picture)
        shown.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        if shown.size != picture.size:
            description += f", scaled to {shown.width}x{shown.height}"
        if getattr(picture, "is_animated", False):
            description += "; only the first of its pages or frames is shown"
        return description, _encode(shown, photo=picture.format in ("JPEG", "MPO"))


@contextmanager
def _decoded(name: str, file: BinaryIO) -> Iterator[pillow.Image]:
    file.seek(0)
    try:
        with pillow.open(file, formats=_FORMATS) as picture:
            if picture.width * picture.height > _MOST_PIXELS:
                raise pillow.DecompressionBombError
            picture.load()
            ImageOps.exif_transpose(picture, in_place=True)
            yield picture
    except pillow.DecompressionBombError:
        raise DeskhandError(
            f"{name} has more than {_MOST_PIXELS // 10**6} million pixels, too many to open. "
            "Make a smaller copy with run_command."
        ) from None
    except MemoryError:
        raise
    except Exception as error:  # Pillow's decoders raise nearly every built-in type on damaged input.
        cause = "its header is unreadable" if isinstance(error, UnidentifiedImageError) else error
        raise DeskhandError(
            f"{name} is a damaged image ({cause}). Make it again or get another copy."
        ) from error


def _description(picture: pillow.Image) -> str:
    # Phones add a depth map to a JPEG, and Pillow then calls it MPO.
    kind = "JPEG" if picture.format == "MPO" else picture.format
    return f"{kind} image, {picture.width}x{picture.height} pixels"


def _on_white(picture: pillow.Image) -> pillow.Image:
    """Some providers make what is transparent black, which hides a chart's text."""
    if picture.mode.startswith("I;16"):
        # A plain conversion clips at 255, leaving a white sheet.
        picture = picture.convert("I").point(lambda level: level / 257)
    if not picture.has_transparency_data:
        return picture.convert("RGB")
    layer = picture.convert("RGBA")
    sheet = pillow.new("RGB", picture.size, "white")
    sheet.paste(layer, mask=layer)
    return sheet


def _encode(picture: pillow.Image, *, photo: bool) -> messages.Image:
    # Metadata, such as where a photo was taken, is not for the provider.
    picture.info.clear()
    out = io.BytesIO()
    picture.save(out, "JPEG" if photo else "PNG", quality=85)
    if not photo and out.tell() > _LARGEST_PNG:
        return _encode(picture, photo=True)
    return messages.Image("image/jpeg" if photo else "image/png", base64.b64encode(out.getvalue()).decode())
