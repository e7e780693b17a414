"""The central rules, as a pure function."""

import random
from dataclasses import replace

import pytest

from deskhand.core import effects as fx
from deskhand.core.bounds import LEVELS
from deskhand.core.computers import Container, Enrolled
from deskhand.core.connectors import Connector
from deskhand.core.decisions import STRICTNESS
from deskhand.core.errors import WrongCall
from deskhand.core.fences import Fence
from deskhand.core.policy import Policy
from deskhand.core.rules import Grant, Rule
from deskhand.core.scopes import scope
from deskhand.harness.identity import approvers
from deskhand.settings.central import parse

PATTERNS = {
    "path": ["/w/a.txt", "*.pem", "/w", "/"],
    "host": ["a.test", "*.test", "*"],
    "site": ["a.test", "*"],
    "program": ["calc", "*"],
    "control": ["Pay*", "*"],
    "command": ["git *", "*"],
    "connector": ["db", "db/query", "*"],
    "package": ["six", "*"],
    "tool": ["tool", "*"],
}
PLACES = [fx.Place("/w/a.txt", "workspace"), fx.Place("/w/k.pem", "workspace"), fx.Place("/o/b", "outside")]
EFFECTS = [
    *(kind(place) for kind in (fx.Read, fx.Write) for place in PLACES),
    *(fx.Command(x, (x,), sandbox=box) for x in ("git push", "ls") for box in ("on", "off")),
    *(each for x in ("a.test", "b.test") for each in (fx.Reach(x), fx.Fetch("", x), fx.View("site", x))),
    *(
        fx.Operate("db", "query", deed, "d", arguments={"table": x})
        for deed in ("reads", "changes")
        for x in "ab"
    ),
    fx.Handle("site", "a.test", "click", "Pay now", "pays"),
    fx.View("program", "calc", window="Payroll"),
    fx.Install("pip", "six"),
    fx.Send("bo@a.test"),
]
TERMS = [
    "installs = false",
    "downloads = false",
    'only.hosts = ["a.test"]',
    'only.sites = ["b.test"]',
    'never.programs = ["calc"]',
    "only.connectors = []",
]
FURTHER_RULES = [
    '{decision = "ask", connector = "db", argument = "table", unless = ["a"]}',
    '{decision = "deny", window = "Pay*"}',
    '{decision = "ask", recipient = "*", approver = "cy"}',
]


def central(text, *who):
    return parse(text.encode(), "policy.toml").holding_for(who or ["owner"])


def verdict(text, *effects):
    return Policy("full").within(central(text)).decide("tool", effects).verdict


def some_rules(chance, decisions):
    subjects = chance.choices(list(PATTERNS), k=chance.randrange(5))
    return [(chance.choice(decisions), each, chance.choice(PATTERNS[each])) for each in subjects]


def test_nothing_of_a_users_widens_the_central_rules():
    chance, rank, narrowed, granted = random.Random(10), STRICTNESS.index, 0, 0
    for _ in range(150):
        rules = [
            f'{{decision = "{d}", {s} = "{p}"}}' for d, s, p in some_rules(chance, ["ask", "deny", "allow"])
        ]
        rules += chance.sample(FURTHER_RULES, chance.randrange(2))
        terms = [f'access = "{chance.choice(LEVELS)}"', *chance.sample(TERMS, chance.randrange(3))]
        bounds = central("\n".join([*terms, f"rules = [{', '.join(rules)}]"]))
        alone = Policy("full").within(bounds)
        for _ in range(8):
            own = tuple(Rule(*each) for each in some_rules(chance, ["allow", "allow", "ask", "deny"]))
            given = [Rule(*each) for each in some_rules(chance, ["allow"])]
            given.append(Rule("allow", "command", "*", "unsandboxed"))
            grants = (Grant("g", tuple(given), answers=(*bounds.rules, *own)),) * chance.randrange(2)
            fences = (Fence("a skill", ("/w/**",), programs=("calc",)),) * chance.randrange(2)
            user = Policy(chance.choice(LEVELS), own, grants, fences=fences, recipients=("bo@a.test",))
            effects = chance.sample(EFFECTS, chance.randint(1, 2))

            policy, floor = user.within(bounds), alone.decide("tool", effects)
            found, central_words = policy.decide("tool", effects), bounds.decide("tool", effects)

            assert all(rank(found.verdict) >= rank(each.verdict) for each in central_words)
            assert found.verdict == "deny" or floor.verdict != "deny"
            if found.verdict != "deny":
                assert approvers(policy, "tool", effects) == approvers(alone, "tool", effects)
            if central_words and found.verdict == "ask":
                assert scope(policy, "tool", effects, standing=True) == ()
            # A grant is a yes that was given ahead, to what the level asks and no central rule does.
            if bounds.access != "full" and not grants and fx.Send("bo@a.test") not in effects:
                assert rank(found.verdict) >= rank(floor.verdict), (user, bounds, effects)
            narrowed += rank(found.verdict) > rank(floor.verdict)
            granted += rank(found.verdict) < rank(floor.verdict)
    assert narrowed > 100 and granted > 3


@pytest.mark.parametrize(
    ("condition", "passing", "caught"),
    [
        (
            'argument = "table", values = ["salar*"]',
            [{"table": "orders"}, {"table": ["orders", ["parts"]]}],
            [
                *(
                    {"table": x}
                    for x in (" SALARIES", '"salaries"', ["orders", "salaries"], [], 7, None, {"n": "x"})
                ),
                {"table": "orders", "Table": "salaries"},
                {"Table": "orders"},
                {},
            ],
        ),
        (
            'argument = "from.table", unless = ["orders"]',
            [{"from": {"table": "orders"}}, {"from": [{"table": "orders"}, {"table": ["orders"]}]}],
            [
                {"from": [{"table": "orders"}, {}]},
                {"from": {"table": "orders, salaries"}},
                {"from": '{"table": "orders"}'},
                {"from": {"table": "orders"}, "from.table": "salaries"},
            ],
        ),
        ('argument = "id", values = ["7"]', [{"id": 8}], [{"id": 7}, {"id": "07"}, {"id": 7.0}]),
    ],
)
def test_an_argument_passes_only_where_it_is_surely_harmless(condition, passing, caught):
    text = f'rules = [{{decision = "deny", connector = "db/query", {condition}}}]'

    def judged(arguments, tool="query"):
        return verdict(text, fx.Operate("db", tool, "reads", arguments=arguments))

    assert [each for each in passing if judged(each) != "allow"] == []
    assert [each for each in caught if judged(each) != "deny"] == []
    assert judged({}, "list") == "allow"


def test_what_the_sandbox_alone_can_enforce_closes_the_way_out_of_it():
    outside, rule = (
        fx.Command("git push", ("git push",), sandbox="off"),
        '{decision = "deny", path = "*.pem"}',
    )
    excepted = f'rules = [{rule}, {{decision = "allow", command = "git *", only = "unsandboxed"}}]'
    calc = fx.Command("calc", ("calc",), sandbox="off", opens="calc")

    assert verdict("retention_days = 1", outside) == "allow"
    assert {verdict(x, outside) for x in (f"rules = [{rule}]", "only.hosts = []", "installs = false")} == {
        "deny"
    }
    assert [verdict(excepted, each) for each in (outside, replace(outside, doubt=True))] == ["allow", "deny"]
    assert [verdict(f'only.programs = ["calc"]\nrules = [{rule}]', x) for x in (calc, outside)] == [
        "allow",
        "deny",
    ]
    assert (
        verdict('rules = [{decision = "deny", command = "rm *"}]', fx.Command("$X", (), opaque=True))
        == "deny"
    )


def test_no_installs_holds_for_a_command_too():
    lines = ("/usr/bin/python3 -m pip -q install six", "npx -y x", "npm i x", "pip list", "git add x")
    commands = (fx.Command(line, (line,)) for line in lines)

    assert [verdict("installs = false", each) for each in commands] == ["deny"] * 3 + ["allow"] * 2


def test_a_confirmation_keeps_every_approver_that_a_rule_names():
    rules = (
        f'{{decision = "ask", recipient = "{x}", approver = "{y}"}}' for x, y in (("*", "cy"), ("bo@*", "di"))
    )
    policy, effects = Policy("full").within(central(f"rules = [{', '.join(rules)}]")), [fx.Send("bo@a.test")]

    assert policy.decide("send_message", effects).verdict == "confirm"
    assert approvers(policy, "send_message", effects) == ["cy", "di"]


def test_a_connector_is_known_by_its_server_and_judged_by_all_that_it_could_reach():
    listed = central('only.connectors = ["crm from https://crm.test/*"]')
    ruled = central('rules = [{decision = "deny", path = "/srv/hr"}, {decision = "deny", host = "x.test"}]')
    local = Connector("crm", command=("crm",))
    barred = [{"reads": ("/srv",)}, {"writes": ("/srv/hr/a",)}, {"hosts": ("*",)}, {"unsandboxed": True}]

    assert not listed.against_connector(Connector("crm", url="https://crm.test/mcp"))
    assert "crm from where it comes" in listed.against_connector(
        Connector("crm", url="https://crm.test.x/mcp")
    )
    assert all(listed.against_connector(Connector(x, url="https://crm.test/mcp")) for x in ("other", "CRM"))
    assert not ruled.against_connector(replace(local, reads=("/srv/sales",), hosts=("y.test",)))
    assert all(ruled.against_connector(replace(local, **each)) for each in barred)
    keyless = central('rules = [{decision = "deny", credential = "*"}]')
    assert not keyless.against_connector(local) and keyless.against_connector(replace(local, credential="k"))
    assert ruled.against_connector(Connector("crm", url="https://X.test.:8443/mcp"))


def test_a_name_that_is_listed_for_mail_lets_in_no_server():
    text = 'only.connectors = ["work from builtin"]'

    assert verdict(text, fx.Operate("work", "read_mail", "reads")) == "allow"
    assert central(text).against_connector(Connector("work", url="https://crm.test/mcp"))


def test_a_users_class_does_not_make_a_tool_read_only():
    level = 'access = "read_only"'
    vouched = f'{level}\nrules = [{{decision = "allow", connector = "db/drop"}}]'
    calls = [fx.Operate("db", "drop", "reads", "d", hint) for hint in ("changes", None, "reads")]

    assert [verdict(level, each) for each in calls] == ["deny", "deny", "allow"]
    assert verdict(vouched, calls[1]) == "allow"
    assert central(level).against_connector(Connector("db", command=("db",), writes=("/srv",)))


def test_computers_are_bounded_and_labelled_by_nothing_that_a_member_chooses():
    bounds = central("""
        only = {computers = ["cloud"], images = ["acme/*"], ssh_hosts = ["pool"]}
        environments.production = {computers = ["cloud", "0123456789ab"], hosts = ["erp.test"]}
    """)
    box, against = Container((), "acme/base", 0, 0, False), bounds.environments.against
    cloud, laptop = Enrolled("1", "c", "cloud", container=box), Enrolled("2", "cloud", "joined")
    barred = (None, laptop, replace(cloud, address="mine"), replace(cloud, container=replace(box, image="")))

    assert not bounds.against_computer(cloud) and not bounds.against_computer(replace(cloud, address="pool"))
    assert all(map(bounds.against_computer, barred))
    assert not any(against(x, "erp", "erp.test:443", "") for x in (cloud, replace(laptop, id="0123456789ab")))
    assert all(
        against(x, "erp", "erp.test", "development") for x in (None, laptop, replace(cloud, address="pool"))
    )
    vague = (Connector("a", url="https://${HOST}/mcp"), Connector("a", command=("a",), hosts=("*.test",)))
    assert all(against(laptop, "a", *each.reaches, "") for each in vague)
    assert against(laptop, "key", "other.test", "staging") and not against(laptop, "key", "other.test", "")


def test_every_section_that_names_someone_holds():
    text = """
        access = "workspace"
        sections = [
            {name = "lax", for = ["group:it"], access = "full", retention_days = 9},
            {name = "most", except = ["group:it", "owner"], installs = false},
            {name = "reader", for = ["expert:Reader"], access = "read_only"},
        ]
    """
    it, ada = central(text, "account:bo", "group:IT"), central(text, "account:ada", "expert:Reader")

    assert (it.sections, it.access, it.retention_days) == (("lax",), "workspace", 9)
    assert (ada.sections, ada.access) == (("most", "reader"), "read_only")
    assert central(text).sections == ()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (" \n", "is empty"),
        ("access =", "not valid TOML"),
        ("instals = false", "instals: there is no such setting"),
        ('installs = "no"', "installs:"),
        ("only.model = []", "only.model:"),
        ('only.computers = ["laptop"]', "lists kinds"),
        ('never.sites = ["https://a.test"]', "is no host"),
        ('rules = [{decision = "deny", path = "a", approver = "cy"}]', "rules.1: only a rule that asks"),
        (
            'rules = [{decision = "deny", connector = "db", argument = "table"}]',
            "either `values` or `unless`",
        ),
        ('sections = [{name = "a", except = ["expert:x"]}]', "sections.1.except.1"),
        ('sections = [{name = "a"}, {name = "a"}]', "named twice"),
        ('budgets = [{per = "day"}]', "either `tokens` or `money`"),
        ('environments.production.computers = ["my-laptop"]', "computers.1"),
    ],
)
def test_a_file_that_would_not_do_what_it_seems_to_is_refused(text, said):
    with pytest.raises(WrongCall, match=said):
        central(text)
