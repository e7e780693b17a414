from deskhand.core.procedures import Parameter
from tests.recorded import install, step


async def test_a_job_replays_its_tables_new_rows_with_no_model_and_reports_them(
    serving, workspace, monkeypatch
):
    monkeypatch.delenv("DESKHAND_MODEL")
    install(
        "note",
        step("write_file", path="{name}.txt", content="x"),
        paths=["*.txt"],
        parameters=(Parameter("name"),),
    )
    job = await serving.add(query="/note @names.csv")

    for names in ("Ann", "Ann", "Ann\nBo\nC/y"):
        (workspace / "names.csv").write_text(f"name\n{names}\n")
        await serving.after(60)

    assert await serving.states(job) == ["done", "unchanged", "failed"]
    assert sorted(file.name for file in workspace.glob("*.txt")) == ["Ann.txt", "Bo.txt"]
    (_, first), (kind, last) = await serving.notices()
    assert first == "/note, 1 item: 1 done.\n\n- Item 1 (row 2) `name=Ann`: done."
    assert kind == "failed" and "stopped at item 3" in last and "`name=Bo`: done." in last
