"""Converting a file with LibreOffice, where that is installed."""

import glob
import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from deskhand.core.errors import DeskhandError
from deskhand.documents.content import identify
from deskhand.documents.document import Document
from deskhand.documents.formats import Format, extension

# Never the PATH, which can lead into a workspace where a command has put a program of that name.
PLACES = {
    "linux": (
        *("/usr/bin/soffice", "/usr/local/bin/soffice", "/opt/libreoffice*/program/soffice"),
        "/run/current-system/sw/bin/soffice",
    ),
    "darwin": ("/Applications/LibreOffice.app/Contents/MacOS/soffice",),
    "win32": (
        r"%ProgramFiles%\LibreOffice\program\soffice.com",
        r"%ProgramFiles(x86)%\LibreOffice\program\soffice.com",
    ),
}

_RESTART = 81
_TOGETHER_SECONDS = 6
_SETTINGS = (
    ("Office.Common/Security/Scripting", "DisableMacrosExecution", "true"),
    ("Office.Common/Security/Scripting", "MacroSecurityLevel", "3"),
    ("Office.Common/Security/Scripting", "DisableActiveContent", "true"),
    ("Office.Common/Security/Scripting", "BlockUntrustedRefererLinks", "true"),
    # The two programs number "never" differently.
    ("Office.Writer/Content/Update", "Link", "2"),
    ("Office.Calc/Content/Update", "Link", "1"),
    ("Office.Common/Misc", "UseOpenCL", "false"),
    ("Setup/Office", "ooSetupInstCompleted", "true"),
)

_announced: dict[tuple[str, str], Document] = {}
_ready: dict[tuple[str, str], bytes] = {}


def program() -> str | None:
    places = (os.path.expandvars(place) for place in PLACES.get(sys.platform, ()))
    found = (path for place in places for path in sorted(glob.glob(place), reverse=True))
    return next((os.path.realpath(path) for path in found if os.access(path, os.X_OK)), None)


def own_folders() -> tuple[str, ...]:
    """What a sandbox has to show besides the system, for it to run."""
    soffice = program()
    return (str(Path(soffice).parents[1]),) if soffice and soffice.startswith("/opt/") else ()


def absence() -> str:
    """A sandbox hides snaps and Flatpaks, so this cannot tell them from nothing."""
    advice = "The user can get it from libreoffice.org"
    if sys.platform == "linux":
        advice += " or the system's packages; a snap or Flatpak cannot run in the sandbox"
    return f"LibreOffice, which is not installed. {advice}."


def announce(document: Document, target: str) -> None:
    """It will be converted along with the next one. Starting takes far longer than converting."""
    document.file.seek(0)
    _announced[document.name, target] = Document(
        document.name, io.BytesIO(document.file.read()), document.encodings
    )


def converted(document: Document, target: str, options: Mapping[str, str | bool] | None = None) -> Document:
    """As `target`, which is an extension without its dot. The name stays, for messages.

    With `options`, the target also names its filter, as in `pdf:calc_pdf_Export`.
    """
    if not (soffice := program()):
        raise DeskhandError(f"{document.name} needs {absence()}")
    if _announced.pop((document.name, target), None):
        others = [_announced.pop(key) for key in list(_announced) if key[1] == target]
        _ready.update(_convert(soffice, [document, *others], target, _TOGETHER_SECONDS))
    target += _filter_options(options) if options else ""
    key = document.name, target
    data = _ready.pop(key, None) or _convert(soffice, [document], target, None)[key]
    return Document(document.name, io.BytesIO(data), document.encodings, document.ocr)


def _convert(
    soffice: str, documents: Sequence[Document], target: str, seconds: float | None
) -> dict[tuple[str, str], bytes]:
    """With `seconds`, as many as it gets through. Without, the first or the reason why not."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary)
        sources = [_copied(each, folder / str(n)) for n, each in enumerate(documents)]
        status, said = _run(soffice, folder, ["--convert-to", target, "--outdir", "out", *sources], seconds)
        made = {documents[int(path.stem)].name: path for path in (folder / "out").glob("[0-9]*")}
        if not made and not seconds:
            raise _failure(documents[0].name, status, said)
        return {(name, target): path.read_bytes() for name, path in made.items()}


def _copied(document: Document, stem: Path) -> str:
    """Under the extension of what it really is, which is the first thing that LibreOffice tries."""
    kind = identify(document.name, document.file, document.encodings, parsers=True)
    suffix = kind.extensions.partition(" ")[0] if isinstance(kind, Format) else extension(document.name)
    document.file.seek(0)
    with open(path := stem.with_suffix(suffix), "wb") as copy:
        shutil.copyfileobj(document.file, copy)
    return path.name


def _run(soffice: str, folder: Path, arguments: list[str], seconds: float | None) -> tuple[int, str]:
    # The launcher only looks for Java, and starts the program again once it has set up a profile.
    if sys.platform == "linux" and os.path.exists(f"{soffice}.bin"):
        soffice += ".bin"
    command = [soffice, _profile(folder / "profile"), "--headless", "--norestore", *arguments]
    status = _RESTART
    with open(folder / "said", "w+", errors="replace") as said:
        for _ in range(3):
            if status == _RESTART:
                process = subprocess.Popen(
                    command, cwd=folder, stdin=subprocess.DEVNULL, stdout=said, stderr=said
                )
                status = _finish(process, seconds)
        said.seek(0)
        return status, said.read(1 << 16)


def _finish(process: subprocess.Popen[bytes], seconds: float | None) -> int:
    with suppress(subprocess.TimeoutExpired):
        return process.wait(seconds)
    import psutil

    with suppress(psutil.Error):
        for child in psutil.Process(process.pid).children(recursive=True):
            child.kill()
    process.kill()
    return process.wait()


def _profile(folder: Path) -> str:
    items = "".join(
        f'<item oor:path="/org.openoffice.{path}">'
        f'<prop oor:name="{name}"><value>{value}</value></prop></item>'
        for path, name, value in _SETTINGS
    )
    (folder / "user").mkdir(parents=True)
    (folder / "user" / "registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>'
    )
    return f"-env:UserInstallation={folder.as_uri()}"


def _filter_options(options: Mapping[str, str | bool]) -> str:
    typed = {
        name: {"type": "boolean", "value": str(value).lower()}
        if isinstance(value, bool)
        else {"type": "string", "value": value}
        for name, value in options.items()
    }
    return f":{json.dumps(typed)}"


def _failure(name: str, status: int, said: str) -> Exception:
    if "bad_alloc" in said:
        return MemoryError()
    if "could not be loaded" in said:
        return DeskhandError(
            f"LibreOffice could not open {name}. It is damaged, has a password, or needs a part of "
            "LibreOffice (Writer, Calc, Impress or Draw) that is not installed. Ask the user for a new copy."
        )
    detail = f": {' '.join(said.split())[-200:]}" if said.strip() else ""
    return DeskhandError(
        f"LibreOffice failed on {name} (exit code {status}{detail}). Ask the user to save a new copy."
    )
