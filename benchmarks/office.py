"""Score the model that you have configured on OfficeBench's Excel, Word and PDF tasks.

    git clone https://github.com/zlwang-cs/OfficeBench
    .venv/bin/python benchmarks/office.py OfficeBench --only 1-9 2-23/0

Each task goes to `deskhand run` in a fresh folder, with your settings and your key, so it costs tokens and
shows in `deskhand tasks`. Nobody answers: a task that waits for you has not passed.

Tasks that need the benchmark's own mail and calendar programs are left out, so the score is not
comparable with its published ones. The checks are its authors'. A few are wrong, and nothing passes those.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import nullcontext, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from office_tasks import Task, tasks_in
from rich.console import Console
from rich.table import Table

DESKHAND = [sys.executable, "-m", "deskhand"]
SECONDS_TO_STOP = 30


class CannotRun(Exception):
    """No further task would fare better, and a score of nothing would mislead."""


@dataclass(frozen=True)
class Result:
    id: str
    passed: bool
    why: str
    task: str
    model: str
    steps: int
    input_tokens: int
    output_tokens: int
    seconds: float


def main() -> None:
    options = parse_arguments()
    results: list[Result] = []
    stopped = ""
    try:
        tasks = choose(options.tasks, options.only)
        if options.list:
            print("\n".join(f"{task.id}\t{task.stated['task']}" for task in tasks))
            return
        with nullcontext(options.keep) if options.keep else tempfile.TemporaryDirectory() as root:
            for task, folder in zip(tasks, fresh_folders(Path(root), tasks), strict=True):
                results.append(result := attempt(task, folder, options.timeout))
                verdict = "passed" if result.passed else f"not passed: {result.why}"
                print(f"{task.id}: {verdict}", file=sys.stderr)
    except CannotRun as error:
        stopped = str(error)
    except KeyboardInterrupt:
        stopped = "Interrupted."
    if results:
        report(results, as_json=options.json)
    if stopped:
        sys.exit(stopped + (" The score covers only the tasks before that." if results else ""))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tasks", type=Path, help="a checkout of OfficeBench, or its folder of tasks")
    parser.add_argument("--list", action="store_true", help="print the tasks, and run none")
    parser.add_argument(
        "--only", metavar="IDS", nargs="+", help="tasks (2-23/0), groups (2-23) or levels (2)"
    )
    parser.add_argument("--keep", metavar="DIR", type=Path, help="keep each task's folder in here")
    parser.add_argument("--timeout", type=float, default=600, help="seconds for each task (default: 600)")
    parser.add_argument("--json", action="store_true", help="print the score and every result as JSON")
    options = parser.parse_args()
    if not 0 < options.timeout < 1e6:
        parser.error("--timeout must be a number of seconds above 0")
    return options


def choose(folder: Path, only: list[str] | None) -> list[Task]:
    found = tasks_in(folder)
    if not (tasks := [task for task in found if task.runnable]):
        raise CannotRun(f"{folder} has no tasks to run. Give a checkout of github.com/zlwang-cs/OfficeBench.")
    if not only:
        if len(tasks) < len(found):
            print(f"Left out: {len(found) - len(tasks)} of {len(found)} tasks (see --help).", file=sys.stderr)
        return tasks
    names = {task.id: {task.id, task.group.name, level(task.id)} for task in tasks}
    wanted = set(" ".join(only).replace(",", " ").split())
    if unknown := wanted.difference(*names.values()):
        raise CannotRun(f"There is no task {min(unknown)} that can be run. --list names those that can.")
    return [task for task in tasks if names[task.id] & wanted]


def fresh_folders(root: Path, tasks: list[Task]) -> list[Path]:
    folders = [root.resolve() / task.id.replace("/", "_") for task in tasks]
    if used := [folder for folder in folders if folder.exists()]:
        raise CannotRun(f"{used[0]} exists, and an earlier answer in it could pass. Choose another --keep.")
    return folders


def attempt(task: Task, folder: Path, seconds: float) -> Result:
    request = task.prepare(folder)
    began = time.monotonic()
    ran, late = run(request, folder, seconds)
    took = round(time.monotonic() - began, 1)
    usage, steps = ran["usage"], len(ran["steps"])
    if ran["state"] == "failed" and not usage["output"] and not steps:
        raise CannotRun(f"The model did not answer: {ran['reason']}")
    why = (
        f"it was stopped after {seconds:g} s" if late else unfinished(ran) or "; ".join(task.failures(folder))
    )
    return Result(
        task.id, not why, why, ran["id"], ran["model"], steps, usage["input"], usage["output"], took
    )


def run(request: str, folder: Path, seconds: float) -> tuple[dict[str, Any], bool]:
    """The task as it came to rest, and whether it had to be stopped."""
    command = [*DESKHAND, "run", "--json", "--workspace", str(folder), "--", request]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, encoding="utf-8", **pipes) as process:
        try:
            (output, errors), late = process.communicate(timeout=seconds), False
        except subprocess.TimeoutExpired:
            (output, errors), late = stop(process, folder), True
    try:
        task = json.loads(output)
    except ValueError:
        task = {}
    if "state" not in task:
        raise CannotRun(f"deskhand run gave no task: {(errors or output).strip() or 'it had to be killed.'}")
    return task, late


def stop(process: subprocess.Popen[str], folder: Path) -> tuple[str, str]:
    """Through Deskhand, so that the task ends on record and its commands end with it."""
    deadline = time.monotonic() + SECONDS_TO_STOP
    while time.monotonic() < deadline:  # It may not have been recorded yet.
        listing = subprocess.run([*DESKHAND, "tasks", "--json"], capture_output=True, encoding="utf-8")
        for task in json.loads(listing.stdout or "[]"):
            if Path(task["workspace"]) == folder:
                subprocess.run([*DESKHAND, "stop", task["id"]], capture_output=True)
        with suppress(subprocess.TimeoutExpired):
            return process.communicate(timeout=2)
    process.kill()
    return process.communicate()


def unfinished(task: dict[str, Any]) -> str:
    if waiting := task["waiting"]:
        about = {key: value for key, value in waiting.items() if value and key not in ("id", "kind")}
        return f"it waits for the user ({waiting['kind']}): {json.dumps(about, ensure_ascii=False)[:400]}"
    return "" if task["state"] == "completed" else f"it ended as {task['state']}: {task['reason']}"


def level(id: str) -> str:
    return id.partition("-")[0]


def totals(results: list[Result]) -> dict[str, float]:
    summed = ("passed", "steps", "input_tokens", "output_tokens", "seconds")
    return {"tasks": len(results)} | {key: round(sum(getattr(r, key) for r in results), 1) for key in summed}


def report(results: list[Result], *, as_json: bool) -> None:
    levels = sorted({level(result.id) for result in results})
    score = {name: totals([result for result in results if level(result.id) == name]) for name in levels}
    score["all"] = totals(results)
    if as_json:
        print(json.dumps({"score": score, "results": [asdict(result) for result in results]}, indent=2))
        return
    table = Table("Level", "Passed", "Steps", "Tokens in", "Tokens out", "Time", box=None)
    for name, row in score.items():
        passed = f"{row['passed']} of {row['tasks']} ({row['passed'] / row['tasks']:.0%})"
        counts = (f"{row[key]:,}" for key in ("steps", "input_tokens", "output_tokens"))
        table.add_row(name, passed, *counts, f"{row['seconds']:,.0f} s")
    print(results[0].model)
    Console(width=120).print(table)


if __name__ == "__main__":
    main()
