import subprocess

from tests.desktops import sitting


async def test_a_programs_version_changes_with_it_and_it_is_never_run(model, workspace):
    (tool := workspace / "tool").write_text("#!/bin/sh\ntouch ran")
    tool.chmod(0o755)
    packaged = subprocess.check_output(["dpkg-query", "-W", "-f=${Version}", "mousepad"], text=True)
    async with sitting(workspace) as at:
        version_of = at.desk.computers.of(at.task.id, at.task.workspace).version_of
        first = await version_of("./tool")
        assert first and first == await version_of("./tool")
        tool.write_text("#!/bin/sh\ntouch ran # mended")

        assert await version_of("./tool") not in (first, "")
        assert (await version_of("mousepad")).startswith(f"{packaged} (")
        assert await version_of("no-such-program") == await version_of("a\0b") == ""
    assert not (workspace / "ran").exists()
