"""Sets Deskhand up on an SSH host, in ~/.cache/deskhand/BUILD. It runs there, with no library.

The hub's own source comes as a zip on standard input. The libraries come from the host's package index.
"""

import io
import json
import os
import re
import shlex
import shutil
import site
import subprocess
import sys
import sysconfig
import time
import venv
import zipfile
from importlib import metadata
from pathlib import Path

_KEPT_DAYS = 30


def set_up(build: str, archive: zipfile.ZipFile) -> None:
    if (folder := Path.home() / ".cache" / "deskhand" / build).joinpath("python").exists():
        return
    needs = json.loads(archive.read("needs.json"))
    borrowing = _has_all(needs["asked"], needs["held"])
    try:
        venv.create(folder, clear=True, symlinks=True, with_pip=not borrowing)
    except (subprocess.CalledProcessError, SystemExit):
        sys.exit("Its Python cannot make environments. On Debian or Ubuntu, install python3-venv there.")
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    archive.extractall(packages, [name for name in archive.namelist() if name.startswith("deskhand/")])
    (facts := packages / f"deskhand-{needs['version']}.dist-info").mkdir()
    (facts / "METADATA").write_text(f"Metadata-Version: 2.1\nName: deskhand\nVersion: {needs['version']}\n")
    if borrowing:
        (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    else:
        _install(folder, needs["asked"], needs["held"])
    # Last, since it says that all is there.
    (draft := folder / "draft").write_text(f'#!/bin/sh\nexec {shlex.quote(f"{folder}/bin/python")} "$@"\n')
    draft.chmod(0o700)
    draft.rename(folder / "python")
    _remove_old(folder)


def _has_all(asked: list[str], held: list[str]) -> bool:
    """In the very versions of the hub, as where Deskhand is installed already."""
    asked = [each for each in asked if "sys_platform ==" not in each or repr(sys.platform) in each]
    try:
        here = [metadata.distribution(re.split(r"[^\w.-]", each)[0]) for each in asked]
    except metadata.PackageNotFoundError:
        return False
    versions = dict(each.split("==") for each in held)
    return all(versions.get(each.name, each.version) == each.version for each in here)


def _install(folder: Path, asked: list[str], held: list[str]) -> None:
    """The hub's versions, or where this system has no build of one, any that will do."""
    (constraints := folder / "constraints.txt").write_text("\n".join(held))
    pip = [str(folder / "bin" / "python"), "-m", "pip", "install", "--quiet", "--prefer-binary", *asked]
    for more in (["--constraint", str(constraints)], []):
        if not subprocess.run([*pip, *more], stdin=subprocess.DEVNULL, check=False).returncode:
            return
    sys.exit(1)


def _remove_old(newest: Path) -> None:
    for other in newest.parent.iterdir():
        ours = re.fullmatch("[0-9a-f]{16}", other.name) and other != newest
        if ours and other.stat().st_mtime < time.time() - _KEPT_DAYS * 86400:
            shutil.rmtree(other, ignore_errors=True)


def main() -> None:
    archive = zipfile.ZipFile(io.BytesIO(sys.stdin.buffer.read()))
    os.makedirs(cache := Path.home() / ".cache" / "deskhand", exist_ok=True)
    with open(cache / "set-up.lock", "w") as lock:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX)
        set_up(sys.argv[1], archive)


if __name__ == "__main__":
    main()
