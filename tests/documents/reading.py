"""Reading bytes as a model would."""

import io
import re
from collections.abc import Iterator, Sequence

from deskhand.documents.document import Document, Page, Wanted
from deskhand.documents.read import read


def page(
    data: bytes,
    name: str = "a.txt",
    *,
    part: str | None = None,
    offset: int | None = None,
    limit: int | None = None,
    tokens: int = 4000,
    encodings: Sequence[str] = (),
) -> Page:
    return read(
        Document(name, io.BytesIO(data), tuple(encodings)), Wanted(tokens, part, offset, limit), parsers=True
    )


def body(shown: Page) -> str:
    return shown.text.rpartition("\n")[0]


def every_page(data: bytes, *, tokens: int, limit: int | None = None) -> Iterator[Page]:
    """Follows the footers to the end."""
    offset = 1
    while True:
        yield (shown := page(data, offset=offset, limit=limit, tokens=tokens))
        further = re.search(r"offset=(\d+)", shown.text.rpartition("\n")[2])
        if not further:
            return
        offset = int(further[1])
