"""The process that holds a local model, so that a crash in native code cannot take a task with it.

It reads its orders as a line of JSON, prints its address, and ends when its input closes, which
happens however the parent ends.
"""

import importlib
import json
import os
import sys
import threading
from pathlib import Path
from typing import Any


def main() -> None:
    orders = json.loads(sys.stdin.readline())
    answer = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # Whatever the engine prints goes to the log.
    watch = threading.Thread(target=_end_with_parent, daemon=True)
    watch.start()
    server = _start(Path(orders["file"]), orders["window"], orders["key"])
    print(server.listening_address, file=answer, flush=True)
    watch.join()


def _start(file: Path, window: int, key: str) -> Any:
    engine = importlib.import_module("xllamacpp")
    params = engine.CommonParams()
    params.model.path, params.n_ctx, params.n_parallel = str(file), window, 1
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [key]
    params.ui = params.endpoint_slots = False
    params.cache_ram_mib = 1024
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _cores()
    if (template := file.with_suffix(".jinja")).exists():
        params.chat_template = template.read_text(encoding="utf-8")
    return engine.Server(params)


def _cores() -> int:
    import psutil

    physical = psutil.cpu_count(logical=False) or os.cpu_count() or 1
    return min(physical, len(os.sched_getaffinity(0))) if sys.platform == "linux" else physical


def _end_with_parent() -> None:
    while os.read(0, 1):
        pass
    os._exit(0)


if __name__ == "__main__":
    main()
