"""A program that runs jobs on files, and prints their answers."""

import gc
import json
import os
import sys
from typing import NoReturn

from deskhand.core.errors import DeskhandError
from deskhand.documents.jobs import Job
from deskhand.host.opening import cause, opened
from deskhand.host.parsing.protocol import OUT_OF_MEMORY, Mark, Request, Source

_LARGEST_FILE = 1 << 30


def main() -> NoReturn:
    request = Request.unpacked(sys.argv[1])
    _cap(request.memory)
    # Importing a parser and building a tree make many objects, and little garbage.
    gc.set_threshold(20_000)
    # OpenBLAS sets memory aside for a thread on every core, and nothing here needs one.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    if request.temp:
        os.environ.update(dict.fromkeys(("TMPDIR", "TEMP", "TMP"), request.temp))
    try:
        for job, source in request.work:
            _say(*_reply(job, source))
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    os._exit(0)


def _cap(memory: int) -> None:
    """The parent watches the memory that is in use. These limits stop what is too sudden for it."""
    if sys.platform == "win32":
        return
    import resource

    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: _LARGEST_FILE}
    if sys.platform == "linux":
        # Thread stacks and growing arrays reserve more than they use.
        limits[resource.RLIMIT_DATA] = 2 * memory
    for kind, wanted in limits.items():
        inherited = resource.getrlimit(kind)[1]
        most = wanted if inherited == resource.RLIM_INFINITY else min(wanted, inherited)
        resource.setrlimit(kind, (most, most))


def _reply(job: Job[object], source: Source) -> tuple[Mark, object]:
    try:
        return Mark.ANSWER, _run(job, source)
    except DeskhandError as error:
        return Mark.REFUSAL, str(error)
    # A panic in Rust arrives as an exception that is no `Exception`.
    except BaseException as error:
        if isinstance(error, MemoryError) or "bad_alloc" in str(error) or "capacity overflow" in str(error):
            raise MemoryError from None
        detail = " ".join(f"{type(error).__name__}: {error}"[:200].split())
        return Mark.REFUSAL, (
            f"The reader of {job.name} failed ({detail}). The file may be damaged, or hold something that "
            "the reader does not know. Try a script through run_command."
        )


def _run(job: Job[object], source: Source) -> object:
    try:
        with opened(source.path) as file:
            if Source.of(source.path, file) != source:
                raise DeskhandError(f"{job.name} was replaced while it was being opened. Try again.")
            return job.run(file, parsers=True)
    except OSError as error:
        raise DeskhandError(f"{job.name} could not be read: {cause(error)}.") from None


def _say(mark: Mark, said: object) -> None:
    # Libraries print warnings to the same pipe, and may leave a line open.
    sys.stdout.buffer.writelines((b"\n", mark.value, json.dumps(said, default=vars).encode(), b"\n"))
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
