"""Runtimes and programs from conda-forge, through the user's own micromamba or conda."""

import json
import os
import re
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from deskhand.core.errors import DeskhandError
from deskhand.host.environments.generations import Package
from deskhand.host.environments.recipe import Places, Recipe, ask
from deskhand.host.site import Site, within_any

_CHANNEL = "conda-forge"
_TOKEN = re.compile(r"/t/([^/]+)")
# Its records list the addresses that packages came from, which can hold a token. Nothing reads them again.
_PROBE = r"ls conda-meta | sed -nE 's/^(.+)-([^-]+)-[^-]+\.json$/installed \1 \2/p' && rm -r conda-meta"


def pinned(package: Package) -> str:
    return f"{package.name}=={package.version}"


def recipe(wanted: Sequence[str], places: Places, site: Site) -> Recipe:
    plan, program = Recipe(), _program(site)
    if "micromamba" in os.path.basename(program):
        settings = json.loads(ask(program, "config", "list", "--all", "--json"))
        plan.file(program)
    else:
        settings = json.loads(ask(program, "config", "--show", "--json"))
        plan.file(os.path.dirname(os.path.dirname(program)))
    channel = plan.index(_channel(settings))
    plan.secrets.update(_TOKEN.findall(channel))
    if channel.startswith("file://"):
        plan.file(channel.removeprefix("file://"))
    own = {
        "channels": [channel],
        "default_channels": [],
        "pkgs_dirs": [places.downloads],
        "always_copy": True,
    }
    if isinstance(trusted := settings.get("ssl_verify"), str) and os.path.exists(trusted):
        own["ssl_verify"] = plan.file(trusted)
    elif trusted in (False, "<false>"):
        own["ssl_verify"] = False
    Path(places.temp, ".condarc").write_text(json.dumps(own))
    plan.variables["MAMBA_ROOT_PREFIX"] = places.temp
    # A folder that exists is taken for an environment only if it has this file.
    Path(places.target, "conda-meta").mkdir()
    Path(places.target, "conda-meta", "history").touch()
    plan.install = shlex.join([program, "install", "--yes", "--quiet", "--prefix", places.target, *wanted])
    plan.probe = f"cd {shlex.quote(places.target)} && {_PROBE}"
    plan.note = "Programs are on PATH and in $CONDA_PREFIX/bin. `python` stays Deskhand's."
    return plan


def _program(site: Site) -> str:
    """It is asked for its settings outside the sandbox, so never one that a command could have written."""
    found = (
        *(os.environ.get("MAMBA_EXE"), shutil.which("micromamba")),
        *(os.environ.get("CONDA_EXE"), shutil.which("conda")),
    )
    for path in filter(None, found):
        real = os.path.realpath(path)
        planted = any(within_any(each, (site.workspace, *site.private)) for each in (path, real))
        known = os.path.basename(real).startswith(("micromamba", "conda"))
        if known and not planted and os.path.isabs(path) and os.access(real, os.X_OK):
            return real
    raise DeskhandError(
        "Neither micromamba nor conda is installed. Ask the user to install micromamba, or to install the "
        "program itself with the system's package manager. Some programs can also be had from pip or npm."
    )


def _channel(settings: dict[str, Any]) -> str:
    """Mirrors' instructions use any of these settings."""
    mirrors = (settings.get("mirrored_channels") or {}).get(_CHANNEL) or []
    named = [each for each in settings.get("channels") or [] if f"/{_CHANNEL}" in str(each) and "://" in each]
    if listed := [*named, *mirrors]:
        return str(listed[0])
    base = (settings.get("custom_channels") or {}).get(_CHANNEL) or settings["channel_alias"]
    if isinstance(base, dict):
        login = f"{base['auth']}@" if base.get("auth") else ""
        token = f"/t/{base['token']}" if base.get("token") else ""
        host, slash, path = base["location"].partition("/")
        base = f"{base['scheme']}://{login}{host}{token}{slash}{path}"
    return f"{base.rstrip('/').removesuffix(f'/{_CHANNEL}')}/{_CHANNEL}"
