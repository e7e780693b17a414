"""The SKILL.md of a recorded skill, as people edit it."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.core.bounds import Bounds
from deskhand.core.procedures import Instruction, Parameter, Procedure
from deskhand.core.skill_files import FoundSkill
from deskhand.skills.drafting.assembling import bounds_of, procedure_of
from deskhand.skills.parsing import load
from deskhand.skills.recorded.parts import FailureExample, Parts, Verified
from deskhand.skills.recorded.writing import manifest
from tests.skills.drafts import exporting

SHOWN = Verified("demonstration", "2027-03-05T10:00:00+01:00", "a1", "")
PARTS = Parts("Orders only.", "Undo it.", (FailureExample("No such order", "It stops"),), SHOWN)
TEXT = manifest("export", "Export an order", bounds_of(exporting()), procedure_of(exporting()), PARTS)
PIECES = st.sampled_from([*"|\\\"'#,，: \n\r\ta7发\x85\u2028", "## Steps", "```", "---", "no", "007"])


def loaded(text):
    return load(FoundSkill("export", text), "user")


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.lists(PIECES, max_size=8).map("".join))
def test_any_text_is_read_back_as_it_was_written(text):
    parameter = Parameter("note", "text", text, text, (text, "b"), text)
    procedure = Procedure((Instruction("write_file", {"path": "a", "content": text}),), (parameter,))
    prose = f"a\n{text}a".replace("\r", "")
    parts = Parts(prose, prose, (FailureExample(f"{text}a", f"a{text}"),), SHOWN)

    skill = loaded(manifest("export", f"a{text}", Bounds(), procedure, parts)).skill

    assert (skill.procedure, skill.bounds) == (procedure, Bounds(whole=True))
    assert (skill.parts.scope, skill.parts.failures) == (prose, parts.failures)


def test_the_table_and_the_words_that_people_read_are_what_a_replay_goes_by():
    edited = TEXT.replace("| 120 |  |  |", "| 120 | 50 | 1..500, 999 |").replace("Skip an", "Repeat an")
    edited = edited.replace("'{amount}'", "{amount}").replace("text: Travel", "text: 007")

    procedure = loaded(edited.replace("\n", "\r\n") + "\n## Notes\n\nAsk Bob.").skill.procedure

    assert (procedure.parameters[0].default, procedure.parameters[0].allowed) == ("50", ("1..500", "999"))
    assert procedure.second_run == "repeat"
    assert [step.arguments["text"] for step in procedure.steps[1:3]] == ["{amount}", "007"]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        *((f"## {title}", "## Other", f"`## {title}`") for title in re.findall("(?m)^## (.*)", TEXT)),
        ("Orders only.", "", "`## Scope`, which is missing or empty"),
        ("reads: []\n", "", "needs `reads`"),
        ("sites:", "site:", "has the key 'site'"),
        ("[erp.example.com]", "['https://erp.example.com']", "no name such as example.com"),
        ("| amount |", "| sum |", "use the parameter amount"),
        ("| item |", "| amount |", "Two parameters"),
        ("| number |", "| money |", "The parameter amount has a fault at `kind`"),
        ("| 120 |", "| 1 | 20 |", "does not have 6 cells"),
        ("Skip an", "Ignore an", "begin with Skip or Repeat"),
        ("| It stops |", "| |", "each with what is expected"),
        ("on_surprise: stop", "on_surprise: go on", "fault at `on_surprise`"),
        ("on_surprise: stop", "second_run: repeat", "has the key 'second_run'"),
        ("on_surprise: stop", "on_surprise: stop\non_surprise: skip", "twice"),
        ("on_surprise: stop", "on_surprise: [stop", "not valid YAML"),
        ("on_surprise: stop", "a: &a [x]\nb: [*a, *a]", "alias"),
        ("row: [", "rows: [", "control of step 4 has a fault at `rows`"),
        ("action: select", "ref: e7", "Step 3 has a ref"),
        ("exists {", "exist {", "is not a check"),
        ("2027-03-05T", "yesterday", "no time"),
    ],
)
def test_an_edit_that_drops_or_breaks_a_part_lists_the_skill_with_the_reason(old, new, reason):
    assert old in TEXT

    entry = loaded(TEXT.replace(old, new))

    assert entry.skill is None
    assert reason in entry.problem
