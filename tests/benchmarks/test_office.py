"""The score is of the model's work: none for an outage, and none for files left as they were."""

import pytest

from tests.public import public_file
from tests.scripted import call, say
from tests.scripts.test_office_benchmark import lay_out, run, stated, tasks_in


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
