"""Node.js packages."""

import json
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from deskhand.host.environments.generations import Package
from deskhand.host.environments.recipe import Places, Recipe
from deskhand.host.opening import created

SETTINGS = "npm config list --json"
"""Run in the sandbox, since this npm may itself be one of the workspace's packages."""

_LENT = re.compile(r"(@[^:]+:)?registry|//.+|_auth\w*|cafile|strict-ssl")
_SECRET = re.compile(r"(^|:)(_auth\w*|_password|keyfile)$")
_PROBE = """
for (const name of process.argv.slice(1)) {
  const file = `node_modules/${name}/package.json`;
  console.log("installed", name, JSON.parse(require("fs").readFileSync(file, "utf8")).version);
}
"""


def pinned(package: Package) -> str:
    return f"{package.name}@{package.version}"


def recipe(wanted: Sequence[str], names: Sequence[str], places: Places, defaults: str) -> Recipe:
    plan = Recipe(
        note="Programs are on PATH. Load libraries with require(), as `import` does not look there."
    )
    settings = _settings(json.loads(defaults[defaults.index("{") : defaults.rindex("}") + 1]))
    for key, value in settings.items():
        if key.endswith("file"):
            settings[key] = plan.file(value)
        if key.endswith("registry"):
            plan.index(value)
        elif _SECRET.search(key):
            plan.secrets.add(value)
    Path(places.temp, ".npmrc").write_text("".join(f"{k}={json.dumps(v)}\n" for k, v in settings.items()))
    with created(os.path.join(places.target, "package.json")) as file:  # That npm could write there.
        file.write(b"{}")
    options = ["--no-audit", "--no-fund", "--no-update-notifier", "--no-package-lock", "--logs-max=0"]
    options += [f"--prefix={places.target}", f"--cache={places.downloads}", "--fetch-retries=1"]
    if plan.secrets:
        options.append("--ignore-scripts")
        plan.note += " Install scripts are not run, since they could read the registry's credentials."
    # That file lists the addresses that packages came from, which can hold a password.
    forget = ["rm", "-f", f"{places.target}/node_modules/.package-lock.json"]
    plan.install = f"{shlex.join(['npm', 'install', *options, '--', *wanted])} && {shlex.join(forget)}"
    plan.probe = f"cd {shlex.quote(places.target)} && {shlex.join(['node', '-e', _PROBE, *names])}"
    return plan


def _settings(defaults: Mapping[str, object]) -> dict[str, str]:
    """npm will not print credentials, so the user's files are read here."""
    variables = {
        name[11:] if "/" in name else name[11:].lower().replace("strict_", "strict-"): value
        for name, value in os.environ.items()
        if name.lower().startswith("npm_config_")
    }
    own = os.path.expanduser(variables.get("userconfig", "~/.npmrc"))
    system = variables.get("globalconfig") or _system_file(str(defaults.get("globalconfig")))
    found = _default_registry(str(defaults.get("registry"))) | _read(system) | _read(own) | variables
    return {key: value for key, value in found.items() if _LENT.fullmatch(key) and value}


def _default_registry(named: str) -> dict[str, str]:
    """An npm that a package brought could name a service of this computer, to be let through to it."""
    return {"registry": named} if re.fullmatch(r"https://[\w.-]+\.[a-z]{2,}/?", named) else {}


def _system_file(named: str) -> str:
    """Or it could name any file, to have it copied into its sight."""
    path = os.path.realpath(named)
    return path if path.startswith(("/usr/", "/etc/", "/opt/")) and path.endswith("/npmrc") else os.devnull


def _read(path: str) -> dict[str, str]:
    with suppress(OSError):
        text = Path(path).read_text(encoding="utf-8-sig", errors="replace")
        text = re.sub(r"\$\{(\w+)\??\}", lambda name: os.environ.get(name[1], ""), text)
        pairs = (line.partition("=") for line in text.splitlines())
        return {key.strip(): re.split(r"\s[;#]", value)[0].strip().strip("\"'") for key, _, value in pairs}
    return {}
