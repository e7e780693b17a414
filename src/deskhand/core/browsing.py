"""What a user sees of a computer while choosing a workspace or a file."""

from dataclasses import dataclass


@dataclass(frozen=True)
class NamedFile:
    path: str
    """As it is written in a message."""
    folder: bool
    outside: bool
    """Of the workspace, once links are resolved."""


@dataclass(frozen=True)
class Subfolder:
    name: str
    path: str


@dataclass(frozen=True)
class FolderListing:
    path: str
    parent: str | None
    folders: tuple[Subfolder, ...]
    left_out: int
    """How many more there are."""
