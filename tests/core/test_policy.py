import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand.core.effects import Command, Handle, Place, Reach, Read, Risk, View, Write
from deskhand.core.fences import Fence
from deskhand.core.policy import Policy
from deskhand.core.rules import Grant, Rule
from deskhand.core.scopes import asking_rules, scope
from deskhand.host.command_parts import parse_command

INSIDE, OUTSIDE = Place("/w/a.txt", "workspace"), Place("/o/a.txt", "outside")
LEVELS = ("read_only", "workspace", "full")
TABLE = [
    (Read(INSIDE), "allow allow allow"),
    (Read(OUTSIDE), "ask ask allow"),
    (Reach("example.com"), "ask ask allow"),
    (Write(INSIDE), "deny allow allow"),
    (Write(OUTSIDE), "deny ask allow"),
    (parse_command("ls", "on"), "allow allow allow"),
    (parse_command("ls", "off"), "deny ask allow"),
    (parse_command("ls", "unavailable"), "deny ask allow"),
    (View("site", "example.com"), "ask ask allow"),
    (Handle("site", "example.com", "click", "Next"), "deny ask allow"),
    (Handle("program", "mail", "press", "Send", "sends"), "deny confirm confirm"),
    (Risk("pay", ("bill",), 1), "deny confirm confirm"),
    (Write(Place("/w/film.mov", "workspace", undoable=False)), "deny confirm confirm"),
]


def verdict(policy, *effects):
    return policy.decide("tool", effects).verdict


def granted(effect, *, standing=True, **options):
    before = Policy("workspace", **options)
    rules, answers = (
        scope(before, "tool", [effect], standing=standing),
        asking_rules(before, "tool", [effect]),
    )
    return Policy("workspace", grants=(Grant("g", rules, answers=answers),), **options)


@pytest.mark.parametrize(("effect", "expected"), TABLE)
def test_each_access_level_decides_as_documented(effect, expected):
    assert [verdict(Policy(level), effect) for level in LEVELS] == expected.split()


EVERYTHING = [Rule("allow", "path", "/**"), Rule("allow", "host", "*"), Rule("allow", "tool", "*")]
EVERYTHING += [Rule("allow", "site", "*"), Rule("allow", "program", "*")]
EVERYTHING.append(Rule("allow", "command", "*", "unsandboxed"))
allowing = st.lists(st.sampled_from(EVERYTHING)).map(tuple)


@settings(derandomize=True, database=None)
@given(st.sampled_from(TABLE), st.sampled_from(LEVELS), allowing, allowing)
def test_no_rule_or_grant_lifts_a_denial_or_a_confirmation(row, level, rules, grant):
    effect, grants = row[0], (Grant("g", grant),)
    plain = verdict(Policy(level), effect)
    assert verdict(Policy(level, rules, grants), effect) in ({"ask", "allow"} if plain == "ask" else {plain})
    denying = tuple(Rule("deny", subject, "*") for subject in ("path", "host", "command", "program"))
    if not isinstance(effect, Risk):
        assert verdict(Policy(level, rules + denying, grants), effect) == "deny"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("ls", "allow"),
        ("ls -l docs", "allow"),
        ("ls a && ls b", "allow"),
        ("ls && rm a", "ask"),
        ("ls ; rm a", "ask"),
        ("ls\nrm a", "ask"),
        ("ls $(rm a)", "ask"),
        ("ls `rm a`", "ask"),
        ("ls > a", "ask"),
        ("ls | sh", "ask"),
        ("PATH=. ls", "ask"),
        ("./ls", "ask"),
        ("lsof", "ask"),
    ],
)
def test_each_part_of_a_command_is_judged(command, expected):
    assert verdict(granted(parse_command("ls", "off")), parse_command(command, "off")) == expected


def test_always_on_a_chain_gives_no_rule_to_its_parts():
    chain = parse_command("ls && rm *.tmp", "off")
    policy = granted(chain)

    assert verdict(policy, chain) == "allow"
    for other in ("ls", "rm a", "rm *.tmp", "ls && rm -rf ~ x.tmp"):
        assert verdict(policy, parse_command(other, "off")) == "ask"


@pytest.mark.parametrize(
    ("approved", "other"),
    [
        ("python a.py", "python b.py"),
        ("git status", "git push"),
        ("git -C a log", "git -C a push"),
        ("env", "env rm a"),
    ],
)
def test_a_grant_does_not_spread_to_whatever_a_program_can_run(approved, other):
    assert verdict(granted(parse_command(approved, "off")), parse_command(other, "off")) == "ask"


def test_a_grant_for_the_sandbox_does_not_hold_outside_it():
    policy = granted(parse_command("ls", "on"), ask_for_commands=True)
    assert [verdict(policy, parse_command("ls -l", where)) for where in ("on", "off")] == ["allow", "ask"]


def test_without_a_sandbox_one_yes_can_cover_the_task_but_not_the_month():
    first, second = parse_command("ls", "unavailable"), parse_command("python a.py > b", "unavailable")
    assert verdict(granted(first, standing=False), second) == "allow"
    assert verdict(granted(first, standing=True), second) == "ask"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("rm a", "deny"),
        ("/bin/rm a", "deny"),
        ("ls | xargs rm", "deny"),
        ("sh -c 'rm a'", "deny"),
        ("echo $(r'm' a)", "deny"),
        ("$program a", "ask"),
        ("echo rm", "allow"),
    ],
)
def test_a_denied_command_is_found_wherever_it_stands(command, expected):
    assert (
        verdict(Policy("full", (Rule("deny", "command", "rm *"),)), parse_command(command, "on")) == expected
    )


@pytest.mark.parametrize(
    ("path", "expected"),
    [("/o/b.txt", "allow"), ("/o/deeper/b.txt", "ask"), ("/other/a.txt", "ask"), ("/o/.netrc", "ask")],
)
def test_a_grant_on_a_file_covers_its_plain_neighbours(path, expected):
    policy = granted(Read(OUTSIDE))
    assert verdict(policy, Read(Place(path, "outside"))) == expected
    assert verdict(policy, Write(Place(path, "outside"))) == "ask"


def test_wildcards_in_a_folders_name_stay_text():
    policy = granted(Read(Place("/o/[a-z]*/f", "outside")))
    assert verdict(policy, Read(Place("/o/[a-z]*/g", "outside"))) == "allow"
    assert verdict(policy, Read(Place("/o/secret/g", "outside"))) == "ask"


@pytest.mark.parametrize("path", ["/w/Secrets", "/w/a/secrets/b/.c", "/w/k.PEM"])
def test_a_deny_rule_holds_at_any_depth_and_in_any_case(path):
    policy = Policy("full", (Rule("deny", "path", "secrets", "read"), Rule("deny", "path", "*.pem")))
    assert {verdict(policy, kind(Place(path, "workspace"))) for kind in (Read, Write)} == {"deny"}


@pytest.mark.parametrize("host", ["evil.example", "evil.example:8443", "a.b.evil.example"])
def test_a_host_rule_covers_every_port(host):
    policy = Policy("full", (Rule("deny", "host", "Evil.example"), Rule("deny", "host", "*.evil.example")))
    assert verdict(policy, Reach(host)) == "deny"


def test_a_grant_on_a_file_opens_no_folder_beside_it():
    folder = Place("/o/Documents", "outside", folder=True)
    assert verdict(granted(Write(OUTSIDE)), Write(folder)) == "ask"
    assert (
        verdict(granted(Write(folder)), Write(folder), Write(Place("/o/Documents/a/b", "outside"))) == "allow"
    )


def test_a_grant_answers_only_the_ask_rule_that_it_was_given_under():
    pay, rules = Read(Place("/o/pay.csv", "outside")), (Rule("ask", "path", "pay.csv"),)
    assert verdict(granted(Read(OUTSIDE), rules=rules), pay) == "ask"
    assert verdict(granted(pay, rules=rules), pay) == "allow"

    rules = (Rule("ask", "command", "git push *"),)
    everything = granted(parse_command("ls", "unavailable"), standing=False, rules=rules)
    assert verdict(everything, parse_command("git push", "unavailable")) == "ask"


def test_allowing_a_tool_does_not_silence_the_setting_that_commands_ask():
    policy = Policy("workspace", (Rule("allow", "tool", "tool"),), ask_for_commands=True)
    assert {verdict(policy, parse_command("ls", where)) for where in ("on", "off")} == {"ask"}


def on_site(weight=None, site="erp.test", control="Post"):
    return Handle("site", site, "click", control, weight)


@pytest.mark.parametrize(
    ("rule", "verdicts", "withheld"),
    [
        (Rule("allow", "site", "other.test"), "ask ask confirm", False),
        (Rule("allow", "site", "*.test"), "allow allow confirm", False),
        (Rule("allow", "site", "erp.test", "read"), "allow ask confirm", False),
        (Rule("allow", "site", "erp.test", "operate"), "allow allow confirm", False),
        (Rule("allow", "host", "erp.test"), "ask ask confirm", False),
        (Rule("allow", "program", "erp.test"), "ask ask confirm", False),
        (Rule("deny", "site", "ERP.test"), "deny deny deny", True),
        (Rule("deny", "site", "erp.test", "read"), "deny deny deny", True),
        (Rule("deny", "site", "erp.test", "operate"), "ask deny deny", False),
        (Rule("deny", "site", "erp.test", "model"), "ask ask confirm", True),
        (Rule("deny", "host", "erp.test"), "deny deny deny", False),
        (Rule("allow", "control", "erp.test/post"), "ask ask ask", False),
        (Rule("allow", "control", "other.test/Post"), "ask ask confirm", False),
        (Rule("ask", "control", "Po*"), "ask confirm confirm", False),
        (Rule("deny", "control", "Post"), "ask deny deny", False),
    ],
)
def test_rules_say_whether_a_site_is_read_operated_or_sent_to_a_model(rule, verdicts, withheld):
    policy = Policy("workspace", (rule,))
    effects = (View("site", "erp.test"), on_site(), on_site("pays"))
    assert [verdict(policy, effect) for effect in effects] == verdicts.split()
    assert bool(policy.withholding("site", "erp.test")) == withheld


def test_a_grant_of_a_site_spares_no_confirmation_and_opens_no_other_port():
    rules = scope(Policy("workspace"), "tool", [on_site(site="127.0.0.1:81")], standing=False)
    policy = Policy("workspace", rules)
    effects = (on_site(None, "127.0.0.1:81"), on_site("sends", "127.0.0.1:81"), on_site(None, "127.0.0.1:82"))
    assert [verdict(policy, effect) for effect in effects] == ["allow", "confirm", "ask"]


def test_a_control_cannot_take_another_sites_allowance_by_its_name():
    policy = Policy("full", (Rule("allow", "control", "erp.test/Post*"),))
    assert verdict(policy, on_site("pays", "other.test", "erp.test/Post and pay")) == "confirm"


def test_a_skills_own_program_may_start_on_the_users_desktop_and_nothing_else_unsandboxed():
    policy = Policy("workspace", fences=(Fence("it keeps to mousepad", (), (), (), ("mousepad",)),))

    def verdict(line, opens=""):
        return policy.judge(Command(line, (line,), sandbox="off", opens=opens)).verdict

    assert verdict("mousepad a.txt", opens="mousepad") == "ask"
    assert {verdict("./mousepad", opens="./mousepad"), verdict("mousepad a.txt")} == {"deny"}
    assert policy.judge(View("program", "zenity", private=True)).verdict == "deny"
