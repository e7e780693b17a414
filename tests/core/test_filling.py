import subprocess
from datetime import date

import pytest

from deskhand.core.checks import Contains, parse_check
from deskhand.core.filling import Filler
from deskhand.core.parameters import OutOfScope, checked
from deskhand.core.procedures import Instruction, Parameter

TODAY = date(2027, 3, 1)
AWKWARD = """it's "$(echo x)" `y`; \\ {v} 张三"""


def filled(tool, value, kind="text", checks=(), **arguments):
    parameters = (Parameter("v", kind),)
    values = checked(parameters, {"v": value}, TODAY)
    return Filler(parameters, values, str(TODAY)).step(Instruction(tool, arguments, checks))


@pytest.mark.parametrize("word", ["{v}", "'{v}'", '"{v}"', "''{v}\"\""])
def test_a_value_in_a_command_is_one_word_whatever_the_quotes(word):
    command = filled("run_command", AWKWARD, command=f"printf '[%s]' {word}").arguments["command"]
    assert subprocess.run(["sh", "-c", command], capture_output=True, text=True).stdout == f"[{AWKWARD}]"


def test_a_value_stays_text_in_an_address_and_in_a_check():
    made = filled("x", "a&b=/c d", url="https://a.test/?q={v}", text="{{v} {today:%Y年%-m月}")
    assert made.arguments == {"url": "https://a.test/?q=a%26b%3D%2Fc%20d", "text": "{v} 2027年3月"}
    [check] = filled("x", AWKWARD, checks=("contains 'my file' {v}",)).checks
    assert parse_check(check) == Contains("my file", AWKWARD)


@pytest.mark.parametrize(
    ("value", "kind", "arguments"),
    [
        ("../x", "text", {"path": "out/{v}.txt"}),
        ("..", "text", {"path": "out/{v}/a"}),
        ("a/../../x", "path", {"path": "out/{v}"}),
        ("/etc/x", "path", {"path": "{v}"}),
        ("~", "text", {"path": "{v}/a"}),
        ("../x", "text", {"action": "fill", "text": "{v}.txt"}),
        ("../x", "text", {"command": "cp a 'out/'{v}"}),
        ("-rf", "text", {"command": "rm {v}"}),
        ("'); boom('", "text", {"command": "python -c \"print('{v}')\""}),
        ("O'Neil", "text", {"command": "sqlite3 db \"insert into t values ('{v}')\""}),
        ("O'Neil", "text", {"command": "query \"name = '{v}'\""}),
        ("a; b", "text", {"command": "echo ls {v} | sh"}),
        ("*", "text", {"command": "find . -name {v} -delete"}),
        ("a'b", "text", {"command": "echo ${v}"}),
        ("a\nb", "text", {"action": "type", "text": "{v}"}),
        ("1,234", "number", {}),
        ("01/02/2027", "date", {}),
        ("2027-02-30", "date", {}),
        (" ", "text", {}),
    ],
)
def test_a_value_that_would_be_more_than_text_or_is_in_doubt_is_out_of_scope(value, kind, arguments):
    with pytest.raises(OutOfScope):
        filled("desktop_act", value, kind, **arguments)


@pytest.mark.parametrize(
    ("path", "content", "value", "written", "refused"),
    [
        ("split.py", 'region = "{v}"', "North Sea", 'region = "North Sea"', 'North "Sea"'),
        ("a.csv", "{v},1", "O'Neil", "O'Neil,1", "Bo, Jr"),
        ("a.csv", '"{v}",1', 'Bo, "Jr"', '"Bo, ""Jr""",1', "=1+1"),
        ("a.json", '["{v}"]', 'a"b', '["a\\"b"]', None),
        ("a.html", "<p>{v}", "<b>", "<p>&lt;b&gt;", None),
    ],
)
def test_a_value_stays_text_in_a_file_that_is_written(path, content, value, written, refused):
    assert filled("write_file", value, path=path, content=content).arguments["content"] == written
    if refused:
        with pytest.raises(OutOfScope):
            filled("write_file", refused, path=path, content=content)


@pytest.mark.parametrize(
    "arguments", [{"control": {"role": "link", "row": ["{v}"]}}, {"command": "rm -r a/{v}"}]
)
def test_an_empty_value_names_no_row_and_no_folder(arguments):
    with pytest.raises(OutOfScope, match="v has no value"):
        Filler([Parameter("v", "number", default="")], {"v": ""}, "").step(Instruction("x", arguments))


@pytest.mark.parametrize(
    ("kind", "allowed", "inside", "kept", "beyond"),
    [
        ("text", "INV-*", " INV-7 ", "INV-7", "PO-7"),
        ("number", "1..500", "５００", "500", "500.01"),
        ("date", "2027-01-01..", "yesterday", "2027-02-28", "31.12.2026"),
        ("path", "in/*.pdf", ".\\in\\a.pdf", "in/a.pdf", "in/deep/a.pdf"),
    ],
)
def test_only_what_is_allowed_is_in_scope(kind, allowed, inside, kept, beyond):
    parameters = [Parameter("v", kind, allowed=(allowed,))]
    assert checked(parameters, {"v": inside}, TODAY) == {"v": kept}
    with pytest.raises(OutOfScope, match="is not among what the skill allows"):
        checked(parameters, {"v": beyond}, TODAY)
