"""The environment variables that a command gets."""

import os
import re

from deskhand.host.shell.installation import python_folder

_UNATTENDED = {
    "TERM": "dumb",
    "NO_COLOR": "1",
    "PAGER": "cat",
    "GIT_PAGER": "cat",
    "MANPAGER": "cat",
    "GIT_EDITOR": "false",
    "GIT_TERMINAL_PROMPT": "0",
    "PYTHONUNBUFFERED": "1",
    "PYTHONIOENCODING": "utf-8",
    "PYTHONDONTWRITEBYTECODE": "1",
}
_PASSED_ON = ("LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "TZ", "USER", "LOGNAME")
_SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin"
_PROXY_NAMES = ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")

_SECRET_NAME = (
    r"(?i)^DESKHAND_|TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|WEBHOOK|COOKIE|KEYS?(_|\d|$)"
    r"|_(PASS|PWD|PAT|DSN|AUTH)$|AUTHORIZATION"
)
_SECRET_VALUE = r"://[^/\s:@]*:[^/\s@]+@|PRIVATE KEY-----|^(sk-|gh[pousr]_|github_pat_|xox[a-z]-|AIza)\S{16}"


def sandboxed_environment(scratch: str, proxy_port: int | None, *more_programs: str) -> dict[str, str]:
    env = {"LANG": "C.UTF-8"} | {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
    env |= _UNATTENDED
    env["PATH"] = ":".join((python_folder(), *more_programs, _SYSTEM_PATH))
    env["HOME"] = env["TMPDIR"] = scratch
    if proxy_port is not None:
        env |= dict.fromkeys(_PROXY_NAMES, f"http://127.0.0.1:{proxy_port}")
        env["NODE_USE_ENV_PROXY"] = "1"
    return env


def unsandboxed_environment(*, own_python: bool = False) -> dict[str, str]:
    env = {name: value for name, value in os.environ.items() if not _looks_secret(name, value)}
    if own_python:
        env["PATH"] = os.pathsep.join((python_folder(), env.get("PATH", os.defpath)))
    return env | _UNATTENDED


def _looks_secret(name: str, value: str) -> bool:
    return bool(re.search(_SECRET_NAME, name) or re.search(_SECRET_VALUE, value))
