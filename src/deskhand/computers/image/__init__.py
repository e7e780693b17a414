"""The image of a cloud computer, built where it is needed."""

import asyncio
import hashlib
import io
import json
import tarfile
from pathlib import Path

from deskhand.computers import ssh
from deskhand.computers.engine import Engine

FILE = Path(__file__).with_name("Containerfile")
_BUILD_SECONDS = 3600


def files() -> dict[str, bytes]:
    """The libraries are the hub's versions, so that setting Deskhand up in a container installs nothing."""
    needs = json.loads(ssh.needs())
    lists = {"requirements.txt": needs["asked"], "constraints.txt": needs["held"]}
    return {"Dockerfile": FILE.read_bytes()} | {name: "\n".join(x).encode() for name, x in lists.items()}


async def built(engine: Engine) -> str:
    """Its name. It is built anew when the file or the hub's libraries have changed."""
    context = await asyncio.to_thread(files)
    name = f"localhost/deskhand-computer:{hashlib.sha256(b''.join(context.values())).hexdigest()[:12]}"
    if not (await engine.run("images", "--quiet", name)).strip():
        building = ("build", "--target=computer", f"--tag={name}", "-")
        await engine.run(*building, given=_packed(context), seconds=_BUILD_SECONDS)
    return name


def _packed(context: dict[str, bytes]) -> bytes:
    with tarfile.open(fileobj=(whole := io.BytesIO()), mode="w:gz") as archive:
        for name, content in context.items():
            (entry := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return whole.getvalue()
