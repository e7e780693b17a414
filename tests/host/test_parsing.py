import asyncio
import base64
import io
import os
import sys
import zipfile

import psutil
import pytest
from PIL import Image

from deskhand.core.effects import Read
from deskhand.core.orders import Order, ReadPage, Verify
from deskhand.core.policy import Policy
from deskhand.desk.desk import Desk
from deskhand.documents.jobs import Calculating
from deskhand.host.parsing import channel, parent
from tests.driver import eventually, home, outcomes
from tests.host.checkpoints.trees import job
from tests.scripted import call

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs the sandbox and limits of Linux")
READ = ReadPage("a.png", None, None, 1000)


@pytest.fixture(autouse=True)
def picture(workspace):
    Image.new("RGB", (40, 30), "red").save(workspace / "a.png")


@pytest.fixture
async def computer(workspace):
    async with Desk("test") as desk:
        yield desk.computers.of("task", str(workspace))


@pytest.fixture(params=["sandboxed", "unsandboxed"])
def either_way(request, monkeypatch):
    if request.param == "unsandboxed":
        monkeypatch.setattr(parent, "sandbox_problem", lambda: "There is none.")


@pytest.fixture
def reader(monkeypatch):
    """Runs these lines in the real child, in place of any job."""

    def install(*lines):
        body = "".join(f"    {line}\n" for line in lines)
        program = (
            "import os, socket, subprocess, sys, tempfile, threading, time\n"
            "from deskhand.documents import jobs\n"
            "from deskhand.documents.findings import Inspection\n"
            "from deskhand.host.parsing import child\n"
            f"def stand_in(job, file, parsers):\n{body}"
            "jobs.Reading.run = jobs.Inspecting.run = jobs.Calculating.run = stand_in\n"
            "child.main()"
        )
        monkeypatch.setattr(parent, "_CHILD", (sys.executable, "-I", "-B", "-c", program))

    return install


async def perform(computer, action, path="a.png"):
    return await computer.perform(
        Order(1, action, (Read(await computer.resolve(path)),), Policy("read_only"))
    )


async def checked(computer, path):
    [file] = (await perform(computer, Verify((path,)), path)).deliverables
    return file


EARLIER = set()


def descendants():
    return psutil.Process().children(recursive=True)


@pytest.fixture(autouse=True)
def earlier_children():
    EARLIER.update(descendants())


def children():
    """Other tests of this process keep servers running, so only those since this test began count."""
    return [each for each in set(descendants()) - EARLIER if each.status() != "zombie"]


async def test_an_image_comes_back_from_the_child(computer, either_way):
    report = await perform(computer, READ)

    assert report.text == "[a.png: PNG image, 40x30 pixels]"
    assert Image.open(io.BytesIO(base64.b64decode(report.images[0].base64))).size == (40, 30)


async def test_the_largest_picture_fits_in_an_answer(computer, workspace):
    Image.frombytes("RGB", (1568, 1568), os.urandom(3 * 1568**2)).save(workspace / "a.png", compress_level=0)

    assert (await perform(computer, READ)).images


@pytest.mark.parametrize("name", ["it's $(a) 图.png", *(["\udcff.png"] if sys.platform == "linux" else [])])
async def test_a_file_is_reached_by_any_name_and_through_a_link(computer, workspace, name):
    (workspace / "a.png").rename(workspace / name)
    (workspace / "link.png").symlink_to(name)

    file = await checked(computer, "link.png")

    assert (file.path, file.verified) == (name, True)


async def test_text_needs_no_child_and_all_else_does(computer, workspace, monkeypatch):
    monkeypatch.setattr(parent, "_CHILD", (sys.executable, "-c", "raise SystemExit(7)"))
    for name, text in {"a.csv": "a,b\n1,2\n", "a.md": "Hi", "a.xml": "<a/>", "a.json": "1"}.items():
        (workspace / name).write_text(text)
    with zipfile.ZipFile(workspace / "a.zip", "w") as archive:
        archive.writestr("a", "a")

    notes = {name: (await checked(computer, name)).note for name in os.listdir(workspace)}

    crashed = {name for name, note in notes.items() if "crashed (exit code 7)" in note}
    assert crashed == {"a.png", "a.xml", "a.json", "a.zip"}
    assert "crashed" in (await computer.find_claimed(("a.png",), frozenset({"a.png"}))).note
    assert (await perform(computer, ReadPage("a.xml", None, None, 1000), "a.xml")).outcome == "done"


async def test_a_parsers_refusal_is_passed_on(desk, model, workspace):
    (workspace / "a.png").write_bytes((workspace / "a.png").read_bytes()[:50])

    assert outcomes(await job(desk, model, call("read_file", path="a.png"))) == ["failed"]
    assert "a.png is a damaged image" in model.results()[0]


def test_the_command_line_reads_an_image_without_loading_its_parser(cli):
    process = cli.start("read", "a.png", program=("-X", "importtime", "-m", "deskhand"))
    said, imported = process.communicate()

    assert "40x30 pixels" in said
    assert "PIL" not in imported


@linux_only
async def test_the_child_sees_one_file_and_writes_only_to_a_tmp_of_its_own(
    computer, workspace, reader, monkeypatch
):
    (workspace / "b.txt").write_text("other")
    monkeypatch.setenv("MY_SETTING", "1")
    reader(
        "def writes(path):",
        "    try: return os.write(os.open(path, os.O_WRONLY | os.O_CREAT), b'x')",
        "    except OSError: return 0",
        f"folder, data = {str(workspace)!r}, {str(home())!r}",
        "written = sum(map(writes, (folder + '/a.png', folder + '/new', '/tmp/of-the-child')))",
        "network = [name for _, name in socket.if_nameindex()]",
        "seen = os.listdir(folder), os.path.exists(data), written, network, os.getenv('MY_SETTING')",
        "return Inspection(str(seen))",
    )

    assert (await checked(computer, "a.png")).note == "(['a.png'], False, 1, ['lo'], None)"
    assert not os.path.exists("/tmp/of-the-child")


async def test_a_file_replaced_after_it_was_opened_is_not_parsed(computer, workspace, monkeypatch):
    confinement = parent.confinement

    def after_a_swap(*arguments):
        Image.new("RGB", (1, 1)).save(workspace / "b.png")
        os.replace(workspace / "b.png", workspace / "a.png")
        return confinement(*arguments)

    monkeypatch.setattr(parent, "confinement", after_a_swap)

    assert "was replaced" in (await perform(computer, READ)).text


@linux_only
@pytest.mark.parametrize("name", ["a.png", "a.xml"])
async def test_the_memory_cap_is_named(computer, workspace, monkeypatch, either_way, name):
    monkeypatch.setattr(parent, "MEMORY", 200 << 20)
    Image.new("1", (8900, 8900)).convert("P").save(workspace / "a.png", transparency=0)
    (workspace / "a.xml").write_text("<a>" * 3_000_000)

    said = (await perform(computer, READ)).text if name == "a.png" else (await checked(computer, name)).note

    assert f"{name} needs more than 200 MiB of memory" in said


HOARDS = {
    "a grandchild": "subprocess.run([sys.executable, '-c', "
    "'import time; a = b\"x\" * (250 << 20); time.sleep(600)'])",
    "files in /tmp": "[open(f'/tmp/{n}', 'wb').write(b'x' * (10 << 20)) for n in range(25)]; time.sleep(600)",
    "one request": "bytearray(1 << 30)",
    "Rust": "os.write(2, b'memory allocation of 4096 bytes failed\\nnote: a backtrace\\n'); os.abort()",
}


@linux_only
@pytest.mark.parametrize("hoard", HOARDS)
async def test_the_memory_cap_holds_for_all_that_the_child_does(computer, reader, monkeypatch, hoard):
    monkeypatch.setattr(parent, "MEMORY", 200 << 20)
    reader(HOARDS[hoard])

    assert "needs more than 200 MiB of memory" in (await perform(computer, READ)).text
    assert children() == []


async def test_the_child_can_start_many_threads(computer, reader):
    reader(
        "for _ in range(128): threading.Thread(target=time.sleep, args=(600,)).start()",
        "return {'text': str(threading.active_count())}",
    )

    assert (await perform(computer, READ)).text == "129"


async def test_a_panic_is_reported_in_its_own_words(computer, reader):
    reader("raise type('PanicException', (BaseException,), {})('index out of bounds')")

    assert "failed (PanicException: index out of bounds)" in (await perform(computer, READ)).text


async def test_the_childs_temporary_files_end_with_it(computer, reader, either_way):
    reader("return {'text': tempfile.mkstemp()[1]}")

    report = await perform(computer, READ)

    assert report.outcome == "done"
    assert not os.path.exists(report.text)


async def test_an_answer_can_be_a_large_file_among_warnings(computer, reader, workspace):
    reader("print('a warning', end='')", "return 'abc' * 10_000_000")
    job = Calculating("a.png", ())

    answer = await parent.parse(computer._site, str(workspace / "a.png"), job, asyncio.Event())

    assert (len(answer), answer.count("abc")) == (30_000_000, 10_000_000)


async def test_an_endless_answer_is_cut_off(computer, reader, monkeypatch):
    monkeypatch.setattr(channel, "LONGEST_REPLY", 1 << 20)
    reader("while True: os.write(1, b'x' * 65536)")

    assert "gave an answer of more than" in (await perform(computer, READ)).text
    assert children() == []


async def test_the_time_cap_is_named(computer, reader, monkeypatch, either_way):
    monkeypatch.setattr(parent, "SECONDS", 0.5)
    reader("time.sleep(600)")

    assert "a.png takes more than 0.5 s to open" in (await perform(computer, READ)).text
    assert children() == []


@pytest.mark.parametrize("action", [READ, Verify(("a.png",))], ids=["read", "deliver"])
async def test_a_stop_ends_the_child(computer, reader, either_way, action):
    reader("time.sleep(600)")
    step = asyncio.create_task(perform(computer, action))
    await asyncio.to_thread(eventually, children)

    await computer.halt(1)

    report = await step
    assert (report.outcome, report.deliverables, children()) == ("failed", (), [])
    assert "stopped by the user" in report.text


async def test_an_answer_of_the_wrong_shape_is_refused(computer, reader):
    reader("return 'fine', {'media_type': 7}")

    report = await perform(computer, READ)

    assert (report.outcome, report.images) == ("failed", ())
    assert "makes no sense" in report.text
