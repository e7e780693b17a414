import random

import pytest

from deskhand.core.bounds import Bounds
from deskhand.core.skill_files import FoundSkill
from deskhand.skills.parsing import load
from deskhand.skills.skill import skill_name
from tests.skills.making import manifest


def parsed(text):
    return load(FoundSkill("/skills/My Folder", text), "user")


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Use for: invoices", "Use for: invoices"),
        ('"Quoted: yes"', "Quoted: yes"),
        ('"Bills" and "receipts": both', '"Bills" and "receipts": both'),
        (">-\n  Two\n  lines", "Two lines"),
        ("|\n  处理发票\n  触发词：发票", "处理发票 触发词：发票"),
        ("Starts here: and\n  goes on", "Starts here: and goes on"),
        ("[beta] Sorts mail", "[beta] Sorts mail"),
        ("@scope/ui parts", "@scope/ui parts"),
        ("no", "no"),
        ("!!python/name:os.system x", "x"),
    ],
)
def test_a_description_loads_as_people_write_it(written, meant):
    assert parsed(manifest(about=written)).skill.description == meant


def test_with_no_header_the_folder_names_it_and_the_first_line_describes_it():
    skill = parsed("# Sort the mail\n\nBy date.").skill

    assert (skill.name, skill.description, skill.bounds) == ("my-folder", "Sort the mail", Bounds())


@pytest.mark.parametrize(
    "header",
    [
        "access: workspace\npaths: out/**, *.{csv,xlsx}",
        "Access: Workspace\npaths:\n  - out/**\n  - '*.{csv,xlsx}'",
        "metadata:\n  deskhand-access: workspace\n  deskhand-paths: out/**, *.{csv,xlsx}",
        'metadata: {"deskhand": {"access": "workspace", "paths": ["out/**", "*.{csv,xlsx}"]}}',
        "argument-hint: [file] [more]\naccess: workspace\npaths: [out/**, '*.{csv,xlsx}']",
    ],
)
def test_bounds_are_found_wherever_they_are_stated(header):
    assert parsed(manifest(header=header)).skill.bounds == Bounds("workspace", ("out/**", "*.csv", "*.xlsx"))


@pytest.mark.parametrize(
    ("header", "requires"),
    [
        ("compatibility: Needs git", "Needs git"),
        ("dependencies: [python>=3.8, pandas]", "python>=3.8, pandas"),
        (
            'metadata: {"clawdbot":{"emoji":"x","requires":{"bins":["jq"],"env":["KEY"]}}}',
            "bins: jq; env: KEY",
        ),
        (
            "metadata:\n  openclaw:\n    requires:\n      bins:\n        - jq\n        - curl",
            "bins: jq, curl",
        ),
    ],
)
def test_stated_requirements_are_gathered(header, requires):
    assert parsed(manifest(header=header)).skill.requires == requires


def test_tools_of_another_agent_are_only_names():
    header = "allowed-tools: Read, Bash(git add *) Bash(git log:*)\nhooks:\n  Stop:\n    - command: x"

    skill = parsed(manifest(header=header)).skill

    assert (skill.tools, skill.checks) == (("Read", "Bash"), ())


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "no description"),
        ("---\nname: a\n", "not closed"),
        ("access: read_only\n---\nText", "has to start the file"),
        (manifest(header="acess: read_only"), "'acess'"),
        (manifest(header="access: readonly please"), "Write one of"),
        (manifest(header="access:read_only"), "not valid YAML at `access`"),
        (manifest(header="paths: []"), "`paths` is empty"),
        (manifest(header="paths: ['{,}']"), "`paths` is empty"),
        (manifest(header=f"paths: ['{'{a,b}' * 150}']"), "over 100 items"),
        (manifest(header="paths: ['!secret']"), "no pattern"),
        (manifest(header="checks: [it works]"), "is not a check"),
        (manifest(header="a: " + "[" * 50 + "]" * 50), "nested"),
        (manifest(header="a: " + "b" * 20_000), "over 16,000"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_slip_that_would_leave_it_unbounded_is_a_reason_not_to_load(text, reason):
    entry = parsed(text)

    assert entry.skill is None
    assert reason in entry.problem


def test_any_text_gives_a_skill_or_a_reason():
    keys = ["name", "description", "access", "paths", "checks", "tools", "metadata", "deskhand", "<<", "? "]
    pieces = [
        *(f"\n{indent}{key}: " for key in keys for indent in ("", "  ")),
        *"[]{}\"'|>,:#\t\r\n \\%!\0\x1b\x85\ufeff\ud800发",
        *(
            "&a ",
            "*a",
            "\n- ",
            "\n---\n",
            "read_only",
            "exists ",
            "cell a B2 ",
            "../x",
            '"\\ud800"',
            '"\\U99999999"',
        ),
    ]
    chance, loaded = random.Random(4), 0
    for _ in range(4000):
        entry = parsed("---\n" + "".join(chance.choices(pieces, k=chance.randint(1, 14))) + "\n---\nText")

        assert bool(entry.skill) != bool(entry.problem)
        assert entry.name == skill_name(entry.name) != ""
        loaded += bool(entry.skill)
    assert 500 < loaded < 3900
