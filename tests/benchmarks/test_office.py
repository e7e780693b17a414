"""The score counts a task only when it was finished and its result is right."""

import json
import runpy
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from tests.public import public_file
from tests.scripted import Paused, call, error, say

SCRIPT = Path(__file__).resolve().parents[2] / "benchmarks" / "office.py"


def stated(*checks, text="Add up the numbers."):
    about = {"username": "Bob", "date": "2020-05-01", "weekday": "Friday", "time": "10:00 AM", "task": text}
    return about | {"evaluation": [{"function": f"evaluate_{name}", "args": args} for name, args in checks]}


def lay_out(root, tasks):
    for group, task in tasks.items():
        (root / group / "subtasks").mkdir(parents=True)
        (root / group / "subtasks" / "0.json").write_text(json.dumps(task))
        (root / group / "testbed" / "data").mkdir(parents=True)
        (root / group / "testbed" / "data" / "numbers.txt").write_text("40\n2\n")


def run(*arguments):
    return subprocess.run([sys.executable, SCRIPT, *map(str, arguments)], capture_output=True, text=True)


@pytest.fixture
def office(model, tmp_path):
    check = "contain", {"file": "./data/answer.txt", "keywords": ["42"]}
    tasks = {"1-1": stated(check), "2-5": stated(check), "3-1": stated(check, text="Email Ann the sum.")}
    lay_out(tmp_path / "checkout" / "tasks", tasks)
    return lambda *arguments: run(tmp_path / "checkout", *arguments)


def answer(text, path="data/answer.txt"):
    usage = {"usage": {"prompt_tokens": 1000, "completion_tokens": 10}}
    return call("write_file", path=path, content=text) | usage, say("Done.") | usage


def test_a_right_answer_scores_and_a_wrong_one_does_not(office, model, tmp_path):
    model.script(*answer("42"), *answer("41"))

    report = json.loads(office("--json", "--keep", tmp_path / "kept").stdout)

    assert {name: row["passed"] for name, row in report["score"].items()} == {"1": 1, "2": 0, "all": 1}
    assert [report["score"]["all"][key] for key in ("steps", "input_tokens", "output_tokens")] == [
        2,
        4000,
        40,
    ]
    assert report["results"][1]["why"] == "data/answer.txt lacks ['42']"
    assert "My files are in data/. Add up the numbers. Write the answer to data/answer.txt." in model.heard()
    assert (tmp_path / "kept" / "2-5_0" / "data" / "answer.txt").read_text() == "41"
    assert "an earlier answer in it could pass" in office("--keep", tmp_path / "kept").stderr


def test_a_task_that_waits_has_not_passed_whatever_it_wrote(office, model):
    model.script(answer("42")[0], call("ask_user", questions=[{"question": "Which numbers?"}]))

    done = office("--only", "2")

    assert "0 of 1" in done.stdout
    assert "waits for the user (question)" in done.stderr and "Which numbers?" in done.stderr


def test_a_task_past_its_time_is_stopped(office, model, cli):
    model.script(paused := Paused(say("Done.")))

    done = office("--only", "1-1/0", "--timeout", 1)
    paused.released.set()

    assert "stopped after 1 s" in done.stderr
    assert [task["state"] for task in cli.json("tasks")] == ["cancelled"]


def test_a_refused_key_gives_no_score(office, model):
    model.script(error(401, "Incorrect API key"))

    done = office()

    assert (done.returncode, done.stdout) == (1, "")
    assert "The model did not answer" in done.stderr


def test_tasks_that_are_missing_or_left_out_are_named(office, tmp_path):
    listing = office("--list")

    assert [line.split()[0] for line in listing.stdout.splitlines()] == ["1-1/0", "2-5/0"]
    assert "Left out: 1 of 3 tasks" in listing.stderr
    assert "There is no task 3-1 that can be run." in office("--only", "1-1,3-1").stderr
    assert "zlwang-cs/OfficeBench" in run(tmp_path / "none").stderr


def tasks_in(folder):
    return runpy.run_path(str(SCRIPT.with_name("office_tasks.py")))["tasks_in"](folder)


def saved(path, content):
    if isinstance(content, str):
        path.write_text(content)
    elif content:
        book = openpyxl.Workbook()
        book.active.append(content)
        book.save(path)


TEXT, BOOK = {"file": "data/a.txt"}, {"file": "data/a.xlsx"}
NUMBERS = "../../cache/data/numbers.txt"


@pytest.mark.parametrize(
    ("name", "arguments", "right", "wrong"),
    [
        ("file_exist", TEXT, "", None),
        ("file_not_exist", TEXT, None, ""),
        ("contain", BOOK | {"keywords": ["total", "4200"]}, ["Total", "4,200"], ["Total", 420]),
        ("contain", BOOK | {"keywords": ["total"]}, ["Total"], "total, but no workbook"),
        ("not_contain", TEXT | {"keywords": ["Bob"]}, "Ann", "Ann, bob"),
        ("excel_cell_value", BOOK | {"matches": [{"row": "1", "col": "2", "value": "42"}]}, [0, 42.0], [42]),
        ("exact_match", TEXT | {"expected_file": NUMBERS}, "40\n2", "2\n40"),
        ("diff_contain_text", TEXT | {"input_file": NUMBERS, "keywords": ["40"]}, "2", "40"),
    ],
)
def test_each_kind_of_check_tells_right_from_wrong(tmp_path, name, arguments, right, wrong):
    lay_out(tmp_path / "tasks", {"1-1": stated((name, arguments))})
    (task,) = tasks_in(tmp_path)
    for folder, content in (("right", right), ("wrong", wrong)):
        task.prepare(tmp_path / folder)
        saved(tmp_path / folder / arguments["file"], content)

    assert task.failures(tmp_path / "right") == []
    assert task.failures(tmp_path / "wrong")[0].startswith(arguments["file"])


def test_a_real_task_passes_with_its_reference_and_not_as_it_was_set_up(tmp_path):
    task = next(task for task in tasks_in(public_file("officebench")) if task.id == "1-14/0")
    task.prepare(tmp_path)
    untouched = task.failures(tmp_path)
    (tmp_path / "data/score.xlsx").write_bytes((task.group / "reference/score_swap_row.xlsx").read_bytes())

    assert untouched == ["data/score.xlsx differs from reference/score_swap_row.xlsx"]
    assert task.failures(tmp_path) == []


def test_a_model_that_cannot_be_reached_gives_no_score(model, monkeypatch, closed_port, tmp_path):
    monkeypatch.setenv("DESKHAND_BASE_URL", f"http://127.0.0.1:{closed_port}/v1")
    lay_out(tmp_path, {"1-1": stated(("file_exist", {"file": "data/numbers.txt"}))})

    done = run(tmp_path)

    assert (done.returncode, done.stdout) == (1, "")
    assert "The model did not answer" in done.stderr


@pytest.mark.parametrize(("swapped", "score"), [(True, "1 of 1"), (False, "0 of 1")])
def test_a_public_task_is_run_and_scored(model, swapped, score):
    swap = (
        "import openpyxl; book = openpyxl.load_workbook('data/score.xlsx'); sheet = book.active\n"
        "rows = {row[0].value: row for row in sheet.rows}\n"
        "for a, b in zip(rows['Alice'], rows['Bob']): a.value, b.value = b.value, a.value\n"
        "book.save('data/score.xlsx')"
    )
    model.script(call("run_command", command=f'python -c "{swap}"' if swapped else "ls data"), say("Done."))

    assert score in run(public_file("officebench"), "--only", "1-14/0").stdout


def test_no_public_task_passes_untouched(tmp_path):
    tasks = tasks_in(public_file("officebench"))
    for task in tasks:
        task.prepare(tmp_path / task.id)

    assert tasks and [task.id for task in tasks if not task.failures(tmp_path / task.id)] == []
