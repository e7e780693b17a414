"""Reading a file for the user, just as the model would get it."""

import base64
import io
import os
from collections.abc import Sequence
from pathlib import Path

from deskhand.core.effects import Read
from deskhand.core.errors import DeskhandError
from deskhand.core.messages import Image
from deskhand.core.orders import Order, ReadPage, Report
from deskhand.core.policy import Policy
from deskhand.core.tokens import result_allowance
from deskhand.desk.desk import Desk
from deskhand.host.opening import cause
from deskhand.tools.files import page_tokens

_USUAL_WINDOW = 128_000


async def read(
    desk: Desk, path: str, offset: int | None, limit: int | None, part: str | None, *, picture: bool
) -> Report:
    computer = desk.computer("reading", os.path.realpath(os.curdir))
    action = ReadPage(path, offset, limit, page_tokens(result_allowance(_USUAL_WINDOW)), part, picture)
    report = await computer.perform(
        Order(0, action, (Read(await computer.resolve(path)),), Policy("read_only"))
    )
    if report.outcome != "done":
        raise DeskhandError(report.text)
    return report


def save_pictures(images: Sequence[Image], path: Path) -> list[Path]:
    """In the format that the name asks for. Several are numbered, as in `out-1.png`."""
    from PIL import Image as pillow

    numbered = [path.with_stem(f"{path.stem}-{n}") for n in range(1, len(images) + 1)]
    paths = [path] if len(images) == 1 else numbered
    for image, target in zip(images, paths, strict=True):
        try:
            pillow.open(io.BytesIO(base64.b64decode(image.base64)), formats=("PNG", "JPEG")).save(target)
        except OSError as error:
            raise DeskhandError(f"{target} could not be written: {cause(error)}.") from None
    return paths
