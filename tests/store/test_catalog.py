import pytest

from deskhand.core.events import SYSTEM, MessageSent
from deskhand.store.catalog import Catalog
from tests.scripted import Paused, call, say
from tests.watching import rows


@pytest.fixture
async def search(desk, model, journal, workspace):
    (workspace / "a.txt").write_text("Café ledger, ＶＡＴ")
    model.script(say("Checked."), call("read_file", path="a.txt"), say("Salt AND pepper."))
    await desk.run("核对Q3发票和合同")
    await desk.run("发送车票")

    async def titles(words):
        return [hit.task.title for hit in await Catalog(journal).search(words, 10)]

    return titles


async def test_search_finds_words_inside_unspaced_chinese(search):
    for words in ("发票", "发票 合同", "Q3", "q3发票", "合同 核对"):
        assert await search(words) == ["核对Q3发票和合同"]
    assert await search("票") == ["发送车票", "核对Q3发票和合同"]
    assert await search("发票 车票") == await search("票发") == []


async def test_search_ignores_case_accents_and_width_and_takes_the_start_of_a_word(search):
    for words in ("CAFE", "ledg", "vat", "ｓａｌｔ"):
        assert await search(words) == ["发送车票"]


async def test_odd_query_text_stays_text(search):
    for words in ('"', "*", "", "\0", "\udcff", "²", "salt OR 发票", "words:salt", "NEAR(salt", "'; DROP--"):
        assert await search(words) == []
    for words in ('"salt', "-salt", "^salt*", "AND", "(pepper)", "salt\0"):
        assert await search(words) == ["发送车票"]


async def test_a_hit_names_its_author_and_event(search, cli):
    [hit] = cli.json("search", "pepper")

    assert (hit["author"], hit["excerpt"]) == ("assistant", "Salt AND pepper.")
    assert rows("SELECT type FROM events WHERE list = ? AND seq = ?", hit["id"], hit["event"]) == [
        ("ModelReplied",)
    ]


async def test_the_list_and_the_index_catch_up_with_a_later_turn(task, desk, model, journal):
    catalog = Catalog(journal)
    assert await catalog.search("colour", 10) == []
    model.script(call("ask_user", questions=[{"question": "Which?"}]))

    await desk.run("Change the colour", task=task.id)

    [hit] = await catalog.search("colour", 10)
    assert (hit.task.id, hit.task.state, hit.task.waiting) == (task.id, "waiting_user", "question")
    assert rows("SELECT text FROM passages") == [("Do the job",), ("Done.",), ("Change the colour",)]


async def test_the_list_and_the_index_can_be_made_anew(search, cli):
    listed = cli.json("tasks")
    passages = sorted(rows("SELECT * FROM passages"))
    rows("UPDATE tasks SET summary = 'spoiled'")
    rows("DELETE FROM passages WHERE author = 'user'")

    cli("audit", "reindex")

    assert cli.json("tasks") == listed
    assert sorted(rows("SELECT * FROM passages")) == passages


async def test_a_task_killed_while_thinking_is_runnable_and_the_oldest_comes_first(task, model, cli, journal):
    model.script(thought := Paused(say("Late.")))
    process = cli.start("run", "Think")
    assert thought.reached.wait(60)
    process.kill()
    process.wait()
    thought.released.set()
    killed, catalog = cli.json("tasks")[0]["id"], Catalog(journal)
    assert await catalog.runnable() == [killed]

    await journal.append(task.id, [MessageSent("More")], SYSTEM)

    assert await catalog.runnable() == [task.id, killed]


async def test_a_long_lived_catalog_reads_only_what_is_new(task, journal):
    catalog = Catalog(journal)
    await catalog.tasks(1)
    rows("DELETE FROM events WHERE list = ?", task.id)

    await journal.append(task.id, [MessageSent("More")], SYSTEM)

    assert [hit.task.state for hit in await catalog.search("more", 1)] == ["pending"]


async def test_catalogs_that_take_turns_index_each_passage_once(task, journal):
    one, other = Catalog(journal), Catalog(journal)
    for text, catalog in zip("abc", (one, other, one), strict=True):
        await journal.append(task.id, [MessageSent(text)], SYSTEM)
        await catalog.tasks(1)
    expected = [("Do the job",), ("Done.",), ("a",), ("b",), ("c",)]
    assert rows("SELECT text FROM passages") == expected

    await one.rebuild()

    assert rows("SELECT text FROM passages") == expected
