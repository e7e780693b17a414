"""Codes and long IDs on their way from a CSV file to a workbook."""

import openpyxl

from tests.driver import outcomes
from tests.scripted import call, say


def convert(options):
    code = f"import pandas; pandas.read_csv('a.csv', {options}).to_excel('a.xlsx', index=False)"
    return call("run_command", command=f'python -c "{code}"')


async def test_codes_stay_text_from_csv_to_xlsx(desk, model, workspace):
    (workspace / "a.csv").write_text("code,id\n00123,110101199003071234\n")
    deliver = call("deliver", paths=["a.xlsx"])
    steps = call("read_file", path="a.csv"), convert(""), deliver, convert("dtype=str"), deliver
    model.script(*steps, say("Saved a.xlsx."))

    task = await desk.run(checks=["cell a.xlsx A2 00123", "cell a.xlsx B2 110101199003071234"])

    note, _, sent_back, *_ = model.results()
    assert "digits are lost ('00123')" in note and "digits are lost ('110101199003071234')" in note
    assert "B2" in sent_back and "store it as text" in sent_back
    assert outcomes(task) == ["done", "done", "failed", "done", "done", "done", "done"]
    assert list(openpyxl.load_workbook(workspace / "a.xlsx").active.values)[1] == (
        "00123",
        "110101199003071234",
    )
