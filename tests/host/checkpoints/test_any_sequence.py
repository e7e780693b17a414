import asyncio
import os
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from tests.driver import Driver, configure
from tests.host.checkpoints.trees import job, meanwhile, snapshot
from tests.scripted import call

TEXT_NAMES = ["a", "b", "d", "d/a", "d/e", "d/e/f", "empty", "link", "twin", "报告 1.txt", "-x'\n*"]
NAMES = [*TEXT_NAMES, os.fsdecode(b"caf\xe9"), os.fsdecode(b"d/\xff")]
OPERATIONS = [
    "echo {text} > {p}",
    "echo {text} >> {p}",
    ": > {p}",
    "touch -r {p} $TMPDIR/t && tr a-y b-z < {p} > $TMPDIR/c && cat $TMPDIR/c > {p} && touch -r $TMPDIR/t {p}",
    "rm -f {p}",
    "rm -rf {p}",
    "mv -f {p} {q}",
    "mv -T {p} swap && mv -T {q} {p}; mv -T swap {q}",
    "cp -a {p} {q}",
    "mkdir -p {p}",
    "chmod {mode} {p}",
    "chmod 700 {p}; echo {text} >> {p}/a; chmod {mode} {p}",
    "touch -h -d @1000000000 {p}",
    "ln -f {p} {q}",
    "rm -rf {p}; ln -s {q} {p}",
    "rm -rf {p}; mkdir {p}; echo {text} > {p}/a",
    "rm -rf {p}; echo {text} > {p}",
]


def quoted(name):
    return "$'./" + "".join(f"\\x{byte:02x}" for byte in os.fsencode(name)) + "'"


paths = st.sampled_from(NAMES).map(quoted)
texts = st.sampled_from(["one", "two", "three"])
modes = st.sampled_from(["000", "444", "500", "600", "755"])
operations = st.builds(str.format, st.sampled_from(OPERATIONS), p=paths, q=paths, text=texts, mode=modes)
steps = st.one_of(
    st.lists(operations, min_size=1, max_size=3).map("\n".join),
    st.lists(operations, min_size=4, max_size=8).map("\n".join),
    st.builds(call, st.just("write_file"), path=st.sampled_from([*TEXT_NAMES, "new/er/a"]), content=texts),
    st.builds(call, st.just("edit_file"), path=st.sampled_from(TEXT_NAMES), old=st.just("o"), new=texts),
)


def furnish(workspace):
    (workspace / "d/e").mkdir(parents=True)
    (workspace / "empty").mkdir()
    for name in ("a", "b", "d/a", "d/e/f", "报告 1.txt", os.fsdecode(b"caf\xe9")):
        (workspace / name).write_bytes(b"old " + os.fsencode(name))
    (workspace / "link").symlink_to("d")
    (workspace / "twin").hardlink_to(workspace / "b")


async def undo_and_redo(model, workspace, sequence, before):
    desk, states = Driver(workspace), []
    watched = [meanwhile(lambda: states.append(snapshot(workspace)), step) for step in sequence]
    task = await job(desk, model, *watched)
    assert task.state == "completed"
    last = snapshot(workspace)

    assert not (await desk.undo(task, before)).kept
    assert snapshot(workspace) == states[before - 1]

    if len((await desk.show(task)).steps) > len(sequence):
        assert not (await desk.undo(task, len(sequence) + 1)).kept
    assert snapshot(workspace) == last

    assert not (await desk.undo(task)).kept
    assert snapshot(workspace) == states[0]


@settings(
    max_examples=int(os.environ.get("UNDO_EXAMPLES", 20)),
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(sequence=st.lists(steps, min_size=2, max_size=5), data=st.data())
def test_undo_restores_any_sequence_to_any_step_and_can_be_undone(model, tmp_path, sequence, data):
    configure("[hold]\ndeleted = 1000")
    workspace = Path(tempfile.mkdtemp(dir=tmp_path))
    furnish(workspace)
    asyncio.run(undo_and_redo(model, workspace, sequence, data.draw(st.integers(1, len(sequence)))))
