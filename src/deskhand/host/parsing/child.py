"""A program that caps itself, runs one job on one file, and prints the answer."""

import json
import os
import sys
import threading
import time
from typing import NoReturn

from deskhand.core.codec import decode
from deskhand.core.errors import DeskhandError
from deskhand.host.opening import cause, opened
from deskhand.host.parsing.protocol import Exit, Request, Source

_WATCH_SECONDS = 0.02


def main() -> NoReturn:
    request = decode(Request, sys.argv[1])
    _cap(request.memory)
    try:
        _leave(Exit.ANSWERED, _run(request))
    except DeskhandError as error:
        _leave(Exit.REFUSED, str(error))
    except MemoryError:
        os._exit(Exit.OUT_OF_MEMORY)


def watch_memory(most: int) -> NoReturn:
    import psutil

    process = psutil.Process()
    while process.memory_info().rss <= most:
        time.sleep(_WATCH_SECONDS)
    os._exit(Exit.OUT_OF_MEMORY)


def _cap(memory: int) -> None:
    if sys.platform != "win32":
        import resource

        # A sandbox has a /tmp of its own, which is memory that the cap would not count.
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":
        inherited = resource.getrlimit(resource.RLIMIT_AS)[1]
        most = memory if inherited == resource.RLIM_INFINITY else min(memory, inherited)
        resource.setrlimit(resource.RLIMIT_AS, (most, most))
    else:
        # Only Linux enforces a limit on address space.
        threading.Thread(target=watch_memory, args=(memory,), daemon=True).start()


def _run(request: Request) -> object:
    job, source = request.job, request.source
    try:
        with opened(source.path) as file:
            if Source.of(source.path, file) != source:
                raise DeskhandError(f"{job.name} was replaced while it was being opened. Try again.")
            return job.run(file, parsers=True)
    except OSError as error:
        raise DeskhandError(f"{job.name} could not be read: {cause(error)}.") from None


def _leave(status: Exit, said: object) -> NoReturn:
    # Libraries print warnings, before this and as they unload, so it starts a line and nothing follows it.
    print("\n" + json.dumps(said, default=vars), flush=True)
    os._exit(status)


if __name__ == "__main__":
    main()
