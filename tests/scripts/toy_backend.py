"""Builds the toy project and its packages, so that real installers can run with no network."""

import os
import signal
import zipfile
from pathlib import Path


def write_wheel(folder: Path, name: str, version: str, files: dict[str, str], script: str = "") -> str:
    info = f"{name}-{version}.dist-info"
    files = {
        **files,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/entry_points.txt": f"[console_scripts]\n{script}\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
    filename = f"{name}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(folder / filename, "w") as wheel:
        for path, text in files.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = (0o100755 if text.startswith("#!") else 0o100644) << 16
            wheel.writestr(entry, text)
    return filename


def build_editable(wheel_directory: str, config_settings=None, metadata_directory=None) -> str:
    if "POWER_CUT" in os.environ:
        os.killpg(0, signal.SIGKILL)
    files = {"deskhand.pth": f"{Path.cwd() / 'src'}\n"}
    return write_wheel(Path(wheel_directory), "deskhand", "1", files, script="deskhand = toy:main")
