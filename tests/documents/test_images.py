import base64
import io
import random

import pytest
from PIL import ExifTags, Image

from deskhand.core.errors import DeskhandError
from deskhand.documents.read import Page
from tests.documents.reading import page


def saved(picture: Image.Image, kind: str, **options) -> bytes:
    out = io.BytesIO()
    picture.save(out, kind, **options)
    return out.getvalue()


def sent(shown: Page) -> Image.Image:
    (image,) = shown.images
    picture = Image.open(io.BytesIO(base64.b64decode(image.base64)))
    assert image.media_type == picture.get_format_mimetype() in ("image/png", "image/jpeg")
    return picture


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF"])
def test_an_image_is_known_by_its_content(kind):
    shown = page(saved(Image.new("RGB", (40, 30), "red"), kind), "picture")

    assert shown.text == f"[picture: {kind} image, 40x30 pixels]"
    assert sent(shown).getpixel((5, 5)) == pytest.approx((255, 0, 0), abs=4)


def test_a_large_image_is_scaled_to_what_providers_accept():
    noise = Image.frombytes("RGB", (2000, 1000), random.Random(1).randbytes(6_000_000))

    shown = page(saved(noise, "BMP"))

    assert "2000x1000 pixels, scaled to 1568x784" in shown.text
    assert sent(shown).size == (1568, 784)
    assert len(shown.images[0].base64) < 5_000_000


def test_a_photo_is_turned_upright_and_loses_its_metadata():
    exif = Image.Exif()
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Artist: "Ann"})

    picture = sent(page(saved(Image.new("RGB", (40, 30)), "JPEG", exif=exif)))

    assert picture.size == (30, 40)
    assert not picture.getexif()


def test_transparency_becomes_white():
    assert sent(page(saved(Image.new("RGBA", (4, 4)), "PNG"))).getpixel((0, 0)) == (255, 255, 255)


def test_sixteen_bit_grey_keeps_its_shade():
    assert sent(page(saved(Image.new("I;16", (4, 4), 257 * 100), "PNG"))).getpixel((0, 0)) == (100, 100, 100)


def test_too_many_pixels_are_refused():
    with pytest.raises(DeskhandError, match="80 million pixels"):
        page(saved(Image.new("1", (9000, 9000)), "PNG"))


@pytest.mark.parametrize("kept", [12, 200])
def test_a_cut_image_is_called_damaged(kept):
    with pytest.raises(DeskhandError, match="damaged image"):
        page(saved(Image.linear_gradient("L"), "PNG")[:kept])
