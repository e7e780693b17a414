"""Which version of a program is installed. The program is never run to tell."""

import hashlib
import os
import plistlib
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from deskhand.host.opening import opened
from deskhand.host.shell.environment import sandbox_path
from deskhand.host.shell.launch import system_program
from deskhand.host.site import Site

_BUNDLES = ("/Applications", "/System/Applications", "~/Applications")


def version_of(site: Site, program: str) -> str:
    """Its package's version, where it has one, and then a digest of its file."""
    with suppress(OSError, ValueError):
        if sys.platform == "darwin" and (facts := _bundle(program)):
            return (
                f"{plistlib.loads(facts.read_bytes()).get('CFBundleShortVersionString', '')} {_digest(facts)}"
            )
        if file := _file(site, program):
            return f"{_packaged(file)} {_digest(file)}".strip()
    return ""


def _file(site: Site, program: str) -> str:
    if os.path.dirname(program):
        return shutil.which(site.place(program, writing=False).path) or ""
    path = os.pathsep.join((*sandbox_path(), os.environ.get("PATH", "")))
    # LibreOffice runs as soffice.bin, and is started as soffice.
    found = shutil.which(program, path=path) or shutil.which(program.removesuffix(".bin"), path=path)
    return os.path.realpath(found) if found else ""


def _bundle(program: str) -> Path | None:
    bundles = (each for folder in _BUNDLES for each in Path(folder).expanduser().glob("*.app"))
    named = (each for each in bundles if each.stem.lower() == program.lower())
    return next(((each / "Contents/Info.plist").resolve() for each in named), None)


def _packaged(file: str) -> str:
    if owner := _ask("dpkg-query", "--search", file).partition(": ")[0]:
        return _ask("dpkg-query", "--show", "--showformat=${Version}", owner).rpartition(":")[2]
    return _ask("rpm", "--query", "--queryformat=%{VERSION}-%{RELEASE}", "--file", file)


def _ask(program: str, *arguments: str) -> str:
    with suppress(subprocess.SubprocessError):
        if found := system_program(program):
            return subprocess.check_output(
                [found, *arguments], stderr=subprocess.DEVNULL, text=True, timeout=60
            )
    return ""


def _digest(file: str | Path) -> str:
    with opened(os.fspath(file)) as content:
        return f"({hashlib.file_digest(content, 'sha256').hexdigest()[:8]})"
