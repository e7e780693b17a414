from tests.driver import home
from tests.scripted import say

LONG = "账单 bill " * 4500


def objects(bucket):
    return [each["path"] for each in bucket.list().collect()]


def test_payloads_live_in_the_bucket_until_their_task_or_memory_goes(bucket, cli, model, monkeypatch):
    model.script(say("Read."), say("Read."))
    cli("memory", "add", "Invoices go to Mei")
    [memory] = [each["id"] for each in cli.json("memory", "list")]
    first, second = (cli.json("run", LONG + end)["id"] for end in "12")
    assert len(stored := objects(bucket)) == 4 and not (home() / "blobs").exists()

    monkeypatch.delenv("DESKHAND_BLOBS_URL")
    assert cli.json("audit", "verify")["erased"] == 0
    cli("task", "delete", first, "--yes")
    cli("memory", "delete", memory)

    [left] = objects(bucket)
    assert left in stored and LONG + "2" in cli("audit", "export", second).stdout
    bucket.put(left, b'"other"')
    assert "its stored copy is damaged" in cli("audit", "verify", status=1).stdout


def test_a_bucket_that_cannot_be_used_is_neither_an_erasure_nor_an_alteration(
    bucket, cli, model, monkeypatch, closed_port
):
    model.script(say("Read."))
    task = cli.json("run", LONG)["id"]

    for name, value, cause in (
        ("AWS_SECRET_ACCESS_KEY", "wrong", "SignatureDoesNotMatch"),
        ("AWS_ENDPOINT_URL", f"http://127.0.0.1:{closed_port}", "cannot be reached"),
    ):
        with monkeypatch.context() as changed:
            changed.setenv(name, value)
            assert cause in cli("show", task, status=1).stderr
            assert cause in cli("run", LONG + "more", status=1).stderr
    assert [each["id"] for each in cli.json("tasks")] == [task]

    monkeypatch.setenv("DESKHAND_BLOBS_URL", "s3://another")
    assert "keeps its payloads in s3://desk/" in cli("tasks", status=2).stderr
    (home() / "blobs.url").write_text("s3://another")
    assert "NoSuchBucket" in cli("show", task, status=1).stderr


def test_a_desk_with_payloads_in_its_folder_is_not_pointed_at_a_bucket(cli, monkeypatch):
    cli("memory", "add", "Invoices go to Mei")

    monkeypatch.setenv("DESKHAND_BLOBS_URL", "s3://desk")
    assert "`deskhand restore`" in cli("tasks", status=2).stderr
    monkeypatch.setenv("DESKHAND_BLOBS_URL", "https://desk")
    assert "s3://BUCKET" in cli("tasks", status=2).stderr
