"""Converting a file with LibreOffice, where that is installed."""

import io
import shutil
import subprocess
import tempfile
from pathlib import Path

from deskhand.core.errors import DeskhandError
from deskhand.documents.document import Document
from deskhand.documents.formats import extension


def program() -> str | None:
    return shutil.which("soffice")


def own_folders() -> tuple[str, ...]:
    return ()


def converted(document: Document, target: str) -> Document:
    """As `target`, which is an extension without its dot. The name stays, for messages."""
    if not (soffice := program()):
        raise DeskhandError(f"{document.name} needs LibreOffice, which is not installed.")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        source = folder / f"file{extension(document.name)}"
        document.file.seek(0)
        source.write_bytes(document.file.read())
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        command = [
            soffice,
            profile,
            "--headless",
            "--convert-to",
            target,
            "--outdir",
            str(folder / "out"),
            str(source),
        ]
        subprocess.run(command, capture_output=True, check=False)
        data = (folder / "out" / f"file.{target}").read_bytes()
    return Document(document.name, io.BytesIO(data), document.encodings)
