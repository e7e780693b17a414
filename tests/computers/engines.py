"""A real podman with its storage in a temporary folder, and an empty image that is lent our programs."""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from deskhand.host.shell.installation import PACKAGE
from tests.driver import configure

_USERS = b"root:x:0:0::/root:/bin/sh\ndeskhand:x:1000:1000::/home/deskhand:/bin/bash\n"
_LINKED = ("bin", "sbin", "lib", "lib64")
_SHARED = (
    "/etc/fonts",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/chromium",
    "/etc/chromium.d",
    "/etc/xdg",
)


class Podman:
    def __init__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="pod", dir="/tmp")  # Its paths have to be short.
        top = Path(self._folder.name)
        own = [f"--{name}={top / name}" for name in ("root", "runroot", "tmpdir", "network-config-dir")]
        plain = [
            "--storage-driver=vfs",
            "--runtime=runc",
            "--cgroup-manager=cgroupfs",
            "--events-backend=file",
        ]
        self.program = ["podman", *own, *plain]
        with tarfile.open(top / "image.tar", "w") as image:
            for folder, mode, user in (
                ("tmp", 0o1777, 0),
                ("home", 0o755, 0),
                ("home/deskhand", 0o777, 1000),
            ):
                image.addfile(_entry(folder, type=tarfile.DIRTYPE, mode=mode, uid=user))
            image.addfile(_entry("etc/passwd", size=len(_USERS)), io.BytesIO(_USERS))
            for name in _LINKED:
                image.addfile(_entry(name, type=tarfile.SYMTYPE, linkname=f"usr/{name}"))
        variables = {
            "HOME": "/home/deskhand",
            "LANG": "C.UTF-8",
            "PATH": f"{os.path.dirname(sys.executable)}:/usr/bin:/bin",
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
        }
        changes = [f"--change=ENV {name}={value}" for name, value in variables.items()]
        self("import", "--quiet", *changes, top / "image.tar", "localhost/empty")

    def __call__(self, *arguments):
        done = subprocess.run([*self.program, *arguments], capture_output=True, text=True, check=False)
        assert not done.returncode, done.stderr
        return done.stdout

    def containers(self):
        return self("ps", "--all", "--format", "{{.Names}}").split()

    def configure(self, *options, more=""):
        """As a user would whose engine has needs of its own."""
        lent = dict.fromkeys(filter(os.path.exists, ("/usr", sys.base_prefix, sys.prefix, PACKAGE, *_SHARED)))
        limits = [f"--ulimit={each}=4096:4096" for each in ("nofile", "nproc")]
        options = ["--network=none", *limits, *(f"--volume={each}:{each}:ro" for each in lent), *options]
        values = {"engine": self.program, "options": options, "image": "localhost/empty"}
        configure("\n".join(["[cloud]", *(f"{k} = {json.dumps(v)}" for k, v in values.items()), more]))

    def clear(self):
        self("rm", "--all", "--force", "--time=0")

    def close(self):
        self.clear()
        self("rmi", "--all", "--force")
        self._folder.cleanup()


def _entry(name, **facts):
    entry = tarfile.TarInfo(name)
    for fact, value in facts.items():
        setattr(entry, fact, value)
    return entry
