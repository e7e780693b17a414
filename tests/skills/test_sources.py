import stat
import zipfile

import pytest

from deskhand.core.errors import DeskhandError
from deskhand.skills import sources
from tests.driver import home
from tests.skills.making import add, folder, installed, manifest, offers, skill, zipped


def problems(found):
    return {offer.entry.name: offer.entry.problem for offer in found}


async def test_a_folder_comes_without_clutter_and_links_and_its_scripts_still_run(tmp_path, outside):
    source = skill(tmp_path, files={"bin/go": "echo", ".git/config": "x", "__pycache__/a.pyc": "x"})
    (source / "bin" / "go").chmod(0o755)
    (source / "notes").symlink_to(folder(outside, {"private.txt": "mine"}))

    [offer] = await add(source)

    assert installed() == {"invoices/SKILL.md": manifest(), "invoices/bin/go": "echo"}
    assert offer.tree.left_out == ["notes"]
    assert (home() / "skills/invoices/bin/go").stat().st_mode & stat.S_IXUSR


@pytest.mark.parametrize(
    ("parent", "taken"), [("invoices", {"SKILL.md", "a.txt"}), ("Downloads", {"SKILL.md"})]
)
async def test_a_skill_md_brings_its_folder_only_if_that_is_named_after_it(tmp_path, parent, taken):
    await add(folder(tmp_path / parent, {"SKILL.md": manifest(), "a.txt": "a"}) / "SKILL.md")

    assert set(installed("invoices")) == taken


@pytest.mark.parametrize("top", ["", "./", "invoices-main/", "repo/skills/invoices/", "invoices\\"])
async def test_a_zip_may_wrap_it_in_any_folders(tmp_path, top):
    files = {f"{top}SKILL.md": manifest(), f"{top}a.txt": "a", "__MACOSX/x/SKILL.md": "x"}

    await add(zipped(tmp_path / "x.skill", files))

    assert installed() == {"invoices/SKILL.md": manifest(), "invoices/a.txt": "a"}


async def test_a_zip_from_chinese_windows_keeps_its_names(tmp_path):
    path = zipped(tmp_path / "a.zip", {"AAAAAAAA/SKILL.md": "整理发票", "AAAAAAAA/BBBBBBBB.txt": "a"})
    data = path.read_bytes().replace(b"A" * 8, "发票助手".encode("gbk"))
    path.write_bytes(data.replace(b"B" * 8, "报销模板".encode("gbk")))

    await add(path)

    assert set(installed()) == {"发票助手/SKILL.md", "发票助手/报销模板.txt"}


async def test_each_of_several_skills_is_offered_once_and_can_be_chosen(tmp_path):
    files = {f"{top}/SKILL.md": manifest(top[-1]) for top in ("skills/a", ".claude/skills/a", "skills/b")}
    files |= {"skills/b/example/SKILL.md": manifest("c"), "node_modules/d/SKILL.md": manifest("d")}
    path = zipped(tmp_path / "all.zip", files)

    assert [offer.receipt.source.folder for offer in await offers(path)] == ["skills/a", "skills/b"]
    with pytest.raises(DeskhandError, match=r"no skill z\. It has: a, b"):
        await offers(path, only=["z"])
    await add(path, only=["b"])
    assert set(installed()) == {"b/SKILL.md", "b/example/SKILL.md"}


async def test_different_skills_of_one_name_have_to_be_told_apart(tmp_path):
    folder(tmp_path, {"en/SKILL.md": manifest(), "zh/SKILL.md": manifest(body="发票")})

    assert "in en/, zh/" in problems(await offers(tmp_path))["invoices"]
    await add(tmp_path, only=["zh/"])
    assert "发票" in installed("invoices")["SKILL.md"]


@pytest.mark.parametrize("name", ["../a.txt", "a/../../a.txt", "/a.txt", "..\\a.txt", "C:/a.txt"])
async def test_a_zip_with_a_path_that_leaves_it_is_refused(tmp_path, name):
    with pytest.raises(DeskhandError, match="leads out of its folder"):
        await offers(zipped(tmp_path / "a.zip", {"SKILL.md": manifest(), name: "x"}))


async def test_a_link_in_a_zip_is_left_out_and_cannot_be_the_skill_md(tmp_path):
    links = [zipfile.ZipInfo(name) for name in ("a/notes", "b/SKILL.md")]
    for link in links:
        link.external_attr = (stat.S_IFLNK | 0o777) << 16
    path = zipped(tmp_path / "a.zip", {"a/SKILL.md": manifest(), **dict.fromkeys(links, "../a/SKILL.md")})

    good, bad = await offers(path)

    assert (list(good.tree.files), good.tree.left_out) == (["SKILL.md"], ["notes"])
    assert "links are not followed" in bad.entry.problem


async def test_a_name_cannot_lead_out_of_the_skills_folder(tmp_path):
    await add(folder(tmp_path, {"SKILL.md": manifest("../../Evil Name")}))

    assert list(installed()) == ["evil-name/SKILL.md"]


async def test_an_oversized_skill_is_refused_and_the_others_are_not(tmp_path, monkeypatch):
    files = {f"{name}/SKILL.md": manifest(name) for name in ("big", "many", "small")}
    files |= {"big/zeros": bytes(50_000_001), **{f"many/{n}": "" for n in range(2000)}}
    path = zipped(tmp_path / "a.zip", files)

    found = problems(await offers(path))

    assert ("over 50 MB" in found["big"], "over 2,000 files" in found["many"], found["small"]) == (
        True,
        True,
        "",
    )
    monkeypatch.setattr(sources, "MOST_BYTES", 10)
    with pytest.raises(DeskhandError, match="in all"):
        await offers(path)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing", "nothing at"),
        ("empty", "has no SKILL.md"),
        ("a.tar", "unpack it first"),
        ("cut.zip", "damaged or cut off"),
        ("locked.zip", "password"),
        ("README.md", "is no skill"),
    ],
)
async def test_what_is_no_source_is_refused_for_its_cause(tmp_path, name, cause):
    data = zipped(tmp_path / "a.zip", {"SKILL.md": manifest()}).read_bytes()
    locked = bytearray(data)
    locked[data.index(b"PK\x01\x02") + 8] |= 1
    folder(tmp_path, {"empty/a": "", "a.tar": "x", "cut.zip": data[:60], "locked.zip": bytes(locked)})
    folder(tmp_path, {"README.md": "# Hello"})

    with pytest.raises(DeskhandError, match=cause):
        await offers(tmp_path / name)
