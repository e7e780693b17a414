"""Where a local model's GGUF file is, or comes from."""

import os
import re
from pathlib import Path

from deskhand.core.errors import WrongCall
from deskhand.models.presets import provider_named
from deskhand.settings.folders import Folders

_ON_THE_HUB = re.compile(r"hf:((?:\w[\w.-]*/){2,}\w[\w.-]*\.gguf)", re.IGNORECASE | re.ASCII)


def full_name(name: str) -> str:
    """A name that means the same from any folder."""
    if hub_path(name):
        return name
    if name.lower().endswith(".gguf") and not name.startswith("hf:"):
        return str(Path(os.path.expanduser(name)).absolute())
    raise WrongCall(
        f"There is no local model called {name!r}. Name {' or '.join(provider_named('local').models)}, "
        "the path of a .gguf file, or one on Hugging Face as hf:OWNER/REPOSITORY/FILE.gguf."
    )


def hub_path(name: str) -> str | None:
    named = _ON_THE_HUB.fullmatch(name)
    return named[1] if named else provider_named("local").traits_of(name).weights


def file_of(name: str, folders: Folders) -> Path:
    return folders.data / "models" / path if (path := hub_path(name)) else Path(name)


def to_download(name: str, folders: Folders) -> str | None:
    """Its path on the hub, unless it is here already."""
    return None if file_of(name, folders).exists() else hub_path(name)


def check_file(file: Path) -> None:
    try:
        with file.open("rb") as weights:
            magic = weights.read(4)
    except OSError as error:
        raise WrongCall(f"{file} cannot be read: {error.strerror}. Check the path of the model.") from None
    if magic != b"GGUF":
        raise WrongCall(f"{file} is not a GGUF model. Download it again, or choose another file.")
