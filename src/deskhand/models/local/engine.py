"""The optional package that runs local models."""

import importlib
import importlib.util
import os
import re
import shutil
import subprocess
import sys

from deskhand.core.errors import DeskhandError

_PACKAGE = "xllamacpp"
HOW_TO_INSTALL = (
    f"Local models need the optional {_PACKAGE} package. Run `deskhand model` at a terminal and choose the "
    "local model to install it, or start Deskhand with `DESKHAND_EXTRAS=local scripts/start`."
)


def installed() -> bool:
    return importlib.util.find_spec(_PACKAGE) is not None


def install() -> None:
    uv = shutil.which("uv") or shutil.which("uv", path=os.path.dirname(sys.executable))
    with_pip = [sys.executable, "-P", "-m", "pip", "install"]
    installer = [uv, "pip", "install", "--python", sys.executable] if uv else with_pip
    # Run away from the workspace, whose uv.toml could name another index.
    done = subprocess.run([*installer, _PACKAGE], env=environment(), cwd=sys.prefix, check=False)
    importlib.invalidate_caches()
    if done.returncode or not installed():
        raise DeskhandError(f"{_PACKAGE} was not installed. Try `DESKHAND_EXTRAS=local scripts/start`.")


def environment() -> dict[str, str]:
    """This process's, without keys, and without the variables by which llama.cpp overrides its settings."""
    withheld = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|^DESKHAND_|^LLAMA_", re.IGNORECASE)
    return {name: value for name, value in os.environ.items() if not withheld.search(name)}
