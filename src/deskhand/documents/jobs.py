"""What can be asked of one file, as values that can be sent to another process."""

from dataclasses import dataclass
from typing import BinaryIO, Literal, Protocol, TypeVar

from deskhand.documents.check import Finding, check
from deskhand.documents.read import Page, read

Answer_co = TypeVar("Answer_co", covariant=True)


class Job(Protocol[Answer_co]):
    @property
    def name(self) -> str:
        """The file, as messages call it."""

    @property
    def answer(self) -> type[Answer_co]: ...

    def run(self, file: BinaryIO, *, parsers: bool) -> Answer_co:
        """Without `parsers`, anything but plain text and CSV raises `ParserNeeded`."""


@dataclass(frozen=True)
class Reading:
    name: str
    offset: int | None
    limit: int | None
    tokens: int
    encodings: tuple[str, ...]
    kind: Literal["read"] = "read"

    answer = Page

    def run(self, file: BinaryIO, *, parsers: bool) -> Page:
        return read(
            self.name,
            file,
            offset=self.offset,
            limit=self.limit,
            tokens=self.tokens,
            encodings=self.encodings,
            parsers=parsers,
        )


@dataclass(frozen=True)
class Checking:
    name: str
    encodings: tuple[str, ...]
    kind: Literal["check"] = "check"

    answer = Finding

    def run(self, file: BinaryIO, *, parsers: bool) -> Finding:
        return check(self.name, file, self.encodings, parsers=parsers)


AnyJob = Reading | Checking
