"""A file as it is shown to the user."""

from dataclasses import dataclass
from typing import Literal

from deskhand.core.messages import Image

ROWS_IN_A_PAGE = 100


@dataclass(frozen=True)
class Sought:
    """A file that the user wants to see."""

    path: str
    own: bool
    """The task delivered or changed the file at just this path, so it may lie outside the workspace."""


@dataclass(frozen=True)
class FileFacts:
    size: int | None
    """None for a folder."""
    modified: float
    version: str
    """Differs once the file has changed."""
    open_elsewhere: bool
    """An office program has it open, and may hold changes that are not saved."""


@dataclass(frozen=True)
class TextPreview:
    kind: Literal["text", "html"]
    text: str
    cut: bool


@dataclass(frozen=True)
class ReadingPreview:
    """A document's words, or of another file what `read_file` gives."""

    kind: Literal["reading"]
    text: str
    cut: bool
    lacks_libreoffice: bool
    """With it, there would be pages."""


@dataclass(frozen=True)
class ImagePreview:
    kind: Literal["image"]
    image: Image


@dataclass(frozen=True)
class PagesPreview:
    kind: Literal["pages"]
    shapes: tuple[float, ...]
    """Each page's width over its height."""
    converted: bool
    """By LibreOffice, so fonts and line breaks may differ in Office."""


@dataclass(frozen=True)
class TableCell:
    text: str
    """As it is displayed."""
    kind: Literal["text", "number", "error", "uncalculated"]
    source: str = ""
    """Its formula, or the stored value where the display rounds that."""


@dataclass(frozen=True)
class TableRow:
    number: int
    cells: tuple[TableCell | None, ...]
    hidden: bool = False


@dataclass(frozen=True)
class TableHeading:
    """Of a column or a sheet."""

    name: str
    hidden: bool = False


@dataclass(frozen=True)
class TableMerge:
    """As far as it lies on this page. Rows and columns count from 1."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass(frozen=True)
class TablePreview:
    kind: Literal["table"]
    sheets: tuple[TableHeading, ...]
    """A CSV file has none."""
    sheet: str
    page: int
    pages: int
    total_rows: int
    total_columns: int
    columns: tuple[TableHeading, ...]
    rows: tuple[TableRow, ...]
    merges: tuple[TableMerge, ...]
    drawings: int
    """Charts, pictures and the like, which only the sheet's picture shows."""
    drawable: bool
    cut: bool
    """The file has more rows than were counted."""


@dataclass(frozen=True)
class FolderItem:
    name: str
    folder: bool


@dataclass(frozen=True)
class FolderPreview:
    kind: Literal["folder"]
    items: tuple[FolderItem, ...]
    cut: bool


@dataclass(frozen=True)
class NoPreview:
    kind: Literal["none"]


Preview = (
    TextPreview | ReadingPreview | ImagePreview | PagesPreview | TablePreview | FolderPreview | NoPreview
)


@dataclass(frozen=True)
class Aspect:
    """Which part of a file, and in what form."""

    sheet: str | None = None
    page: int | None = None
    """Of a document, or of a table's rows."""
    as_text: bool = False
