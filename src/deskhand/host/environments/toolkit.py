"""The libraries, programs and fonts that commands have."""

import os
import sys
import sysconfig
from contextlib import suppress
from importlib.util import find_spec

from deskhand.core.errors import DeskhandError
from deskhand.core.wording import listed
from deskhand.documents.font_files import chinese_font
from deskhand.host.environments.generations import Environment
from deskhand.host.shell.environment import sandbox_path
from deskhand.host.shell.installation import installed_folders
from deskhand.host.shell.layout import access_at
from deskhand.host.shell.sandbox import sandbox_problem
from deskhand.host.site import Site

LIBRARIES = {
    "pandas": "pandas",
    "openpyxl": "openpyxl",
    "xlsxwriter": "xlsxwriter",
    "python-calamine": "python_calamine",
    "python-docx": "docx",
    "docxcompose": "docxcompose",
    "python-pptx": "pptx",
    "pypdf": "pypdf",
    "pdfplumber": "pdfplumber",
    "reportlab": "reportlab",
    "pillow": "PIL",
    "matplotlib": "matplotlib",
    "geopandas": "geopandas",
    "folium": "folium",
}
_PROGRAMS = ("soffice", "git", "node", "pandoc", "ffmpeg", "Rscript", "java", "gcc", "sqlite3", "dot")
_MOST_ADDED_BYTES = 90
_IN_WSL = (
    "Sandboxed commands run in WSL2, whose `python3` may have no office library or Chinese font. "
    "In an `unsandboxed` command (PowerShell), {python} has {libraries}."
)


def toolkit(site: Site) -> str:
    absent, sandboxed = absent_libraries(), sandbox_problem() is None
    libraries = ", ".join(name for name in LIBRARIES if name not in absent) or "only the standard library"
    if sys.platform == "win32" and sandboxed:
        return _IN_WSL.format(python=sys.executable, libraries=libraries)
    programs = ", ".join(_programs(sandboxed))
    font = "No Chinese font is installed: if a chart or PDF needs one, tell the user."
    if chinese_font():
        font = "matplotlib draws Chinese as it is; elsewhere load the font file $CJK_FONT."
    has = (f"`python` has {libraries}.", programs and f"Programs: {programs}.")
    parts = (*has, _added(site) or "More can be installed.", font)
    return " ".join(filter(None, parts))


def absent_libraries() -> list[str]:
    folder = sysconfig.get_path("purelib")
    return [
        name
        for name, module in LIBRARIES.items()
        if not (os.path.isdir(os.path.join(folder, module)) or find_spec(module))
    ]


def _programs(sandboxed: bool) -> list[str]:
    path = sandbox_path() if sandboxed else os.get_exec_path()
    endings = (".exe", ".com") if sys.platform == "win32" else ("",)
    files = ((name, os.path.join(folder, name + e)) for name in _PROGRAMS for folder in path for e in endings)
    found = [(name, file) for name, file in files if os.access(file, os.X_OK)]
    return list(dict.fromkeys(name for name, _ in (_in_sight(found) if sandboxed else found)))


def _in_sight(programs: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """A link in /usr/local/bin often leads into someone's home."""
    if sys.platform == "darwin":
        from deskhand.host.shell.seatbelt import system_layers
    else:
        from deskhand.host.shell.linux_system import system_layers
    seen = system_layers()
    seen |= dict.fromkeys(installed_folders(), "readable")
    return [(name, file) for name, file in programs if access_at(os.path.realpath(file), seen) != "hidden"]


def _added(site: Site) -> str:
    with suppress(DeskhandError):
        generations = Environment.of(site.folders, site.workspace).current()
        names = [package.name for each in generations if each.usable for package in each.packages]
        for most in range(len(names), 0, -1):
            if len(shown := listed(names, most)) <= _MOST_ADDED_BYTES:
                return f"Added here: {shown}."
    return ""
