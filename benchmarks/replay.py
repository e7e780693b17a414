"""Record two skills from real clicks and keys, replay them, and judge by what the site and the files hold.

    .venv/bin/python benchmarks/replay.py [--json]

A run is one item. It is right if just its own effect is there, once, or if it has none and was refused for
the right reason. `wrong` counts each effect that no item called for.
A model is set up on loopback, and its calls are counted.
"""

import argparse
import asyncio
import json
import os
import sys
import tempfile
import time
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).resolve().parents[1])

from benchmarks import replay_browser, replay_desktop
from benchmarks.replay_cases import Judged
from deskhand.desk.desk import Desk
from tests.scripted import ScriptedModel


async def measure(folder: Path) -> list[Judged]:
    async with Desk("benchmark") as desk, asyncio.TaskGroup() as group:
        parts = [
            group.create_task(part.measure(desk, folder / name))
            for name, part in (("browser", replay_browser), ("desktop", replay_desktop))
        ]
    return [each.result() for each in parts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    as_json, began, model = parser.parse_args().json, time.monotonic(), ScriptedModel()
    with tempfile.TemporaryDirectory() as folder:
        for name in [each for each in os.environ if each.startswith("DESKHAND_")]:
            del os.environ[name]
        variables = {"HOME": f"{folder}/home", "MODEL": "openai-compatible:counted", "BASE_URL": model.url}
        os.environ |= {
            f"DESKHAND_{name}": value for name, value in (variables | {"API_KEY": "sk-counted"}).items()
        }
        parts = asyncio.run(measure(Path(folder)))
    runs, strays = [run for part in parts for run in part.runs], [x for part in parts for x in part.strays]
    figures = {
        "runs": len(runs),
        "right": sum(run.right for run in runs),
        "wrong": len(strays),
        "model_calls": len(model.requests),
    }
    lines = [*(str(run) for run in runs if not (as_json and run.right)), *(f"WRONG  {x}" for x in strays)]
    print(*lines, f"{time.monotonic() - began:.0f} s", sep="\n", file=sys.stderr if as_json else sys.stdout)
    print(json.dumps(figures) if as_json else ", ".join(f"{n} {name}" for name, n in figures.items()))
    sys.exit(figures["right"] < figures["runs"] or bool(strays or model.requests))


if __name__ == "__main__":
    main()
