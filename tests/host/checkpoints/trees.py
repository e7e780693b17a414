"""Setting up folders, and looking at them without Deskhand's help."""

import os
import stat
from contextlib import ExitStack
from pathlib import Path

from tests.scripted import call, say


def fill(folder, count, name="file{}.txt"):
    folder.mkdir(parents=True, exist_ok=True)
    for n in range(count):
        (folder / name.format(n)).write_text(f"{folder.name} {name} {n}")


def names(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


def snapshot(root):
    """The mode of everything below it, with the time and bytes of files and links."""
    found = {}
    with ExitStack() as lent:
        paths = list(Path(root).iterdir())
        while paths:
            status = (path := paths.pop()).lstat()
            mode = status.st_mode
            if stat.S_ISLNK(mode):
                found[path] = (stat.filemode(mode), status.st_mtime_ns, os.readlink(path))
                continue
            if mode & 0o500 != 0o500 and not os.access(path, os.R_OK | (os.X_OK * stat.S_ISDIR(mode))):
                path.chmod(stat.S_IMODE(mode) | 0o500)
                if stat.S_ISDIR(mode):
                    lent.callback(path.chmod, stat.S_IMODE(mode))
            if stat.S_ISDIR(mode):
                found[path] = (stat.filemode(mode),)
                paths += path.iterdir()
            else:
                found[path] = (stat.filemode(mode), status.st_mtime_ns, path.read_bytes())
                if path.stat().st_mode != mode:
                    path.chmod(stat.S_IMODE(mode))
    return {str(path.relative_to(root)): value for path, value in found.items()}


def shell(command, **options):
    return call("run_command", command=command, **options)


async def job(desk, model, *steps, **choices):
    """Run a turn of these steps. A string is a command."""
    model.replies.clear()
    model.script(*(shell(step) if isinstance(step, str) else step for step in steps), say("Done."))
    return await desk.run(**choices)


def meanwhile(act, step):
    """A step before which someone else does something."""

    def reply(request):
        act()
        return shell(step) if isinstance(step, str) else step

    return reply


def kept(report):
    return {file.path: file.reason for file in report.kept}


def changes(step):
    return [(file["change"], file["path"]) for file in step["files"]]
