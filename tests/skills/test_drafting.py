"""What the rules make of a demonstration, and of what was said with it."""

from dataclasses import replace

import pytest

from deskhand.core.errors import WrongCall
from deskhand.core.marks import Mark
from deskhand.core.procedures import ControlNeed, FileNeed, ProgramNeed
from deskhand.skills.drafting.assembling import check, failures_of, in_force, procedure_of, scope_of
from deskhand.skills.drafting.draft import Deed
from deskhand.skills.recorded.parts import FailureExample
from tests.skills.drafts import OPENING, SITE, TODAY, draft, exporting, in_window, on_page


def arguments(found):
    return [step.arguments for step in procedure_of(found).steps]


def parameters(found):
    return {each.name: each for each in procedure_of(found).parameters}


def test_a_parameter_takes_its_values_place_wherever_that_stood_and_nowhere_else():
    found = draft(
        Deed("browser_open", {"url": "https://7.example.com/find?q=Acme+Ltd&v=7.1"}),
        on_page("click", "link", "Acme Ltd news"),
        on_page("fill", "textbox", "Customer:", "Acme Ltd"),
        on_page("fill", "spinbutton", "Count", "7"),
        on_page("fill", "textbox", "Note", "{urgent} for Acme Ltd, room 77"),
        on_page("click", "button", "Edit", row=("2", "Acme Ltd", "Open"), appeared=("Editing Acme Ltd",)),
        on_page("click", "button", "OK", inside=("Editing Acme Ltd",)),
    )

    opening, news, customer, count, note, edit, confirm = arguments(found)
    assert opening["url"] == "https://7.example.com/find?q={customer}&v=7.1"
    assert news["control"]["name"] == "Acme Ltd news"
    assert (customer["text"], count["text"]) == ("{customer}", "{count}")
    assert note["text"] == "{{urgent} for {customer}, room 77"
    assert (edit["control"]["row"], edit["expect"]) == (["{customer}"], "Editing {customer}")
    assert confirm["control"]["inside"] == ["Editing {customer}"]
    assert {name: each.kind for name, each in parameters(found).items()} == {
        "customer": "text",
        "count": "number",
    }

    constant = replace(found, values=tuple(replace(each, varies=False) for each in found.values))
    assert (arguments(constant)[2]["text"], parameters(constant)) == ("Acme Ltd", {})


def test_a_row_is_told_by_its_code_and_the_download_is_named_and_checked_by_it():
    found = exporting()

    last = procedure_of(found).steps[-1]
    assert last.arguments == {
        "action": "download",
        "control": {"role": "link", "name": "PDF", "row": ["{item}"]},
        "text": "{item}.pdf",
    }
    assert last.checks == ("exists {item}.pdf",)
    assert [*parameters(found)] == ["amount", "item"]
    assert procedure_of(found).needs[:2] == (
        FileNeed("{item}.pdf", "not exist"),
        ControlNeed(Mark("textbox", "Amount")),
    )
    assert (found.paths, found.reads, found.sites) == (("./*.pdf",), (), (SITE,))


def test_the_cell_that_tells_a_row_keeps_its_column_also_when_another_is_picked():
    cells = {"row": ("Acme Ltd", "INV-1002"), "columns": ("Customer", "Invoice")}
    found = draft(OPENING, on_page("click", "button", "Open", **cells))
    assert arguments(found)[1]["control"]["columns"] == ["Invoice"]

    opening, step = found.steps
    picked = replace(step, arguments={"control": step.arguments["control"] | {"row": ["Acme Ltd"]}})
    assert arguments(replace(found, steps=(opening, picked)))[1]["control"]["columns"] == ["Customer"]


@pytest.mark.parametrize(
    ("appeared", "expected"),
    [
        (("Order INV-1002 is saved",), "Order {item} is saved"),
        (("Saved at 10:32",), "Saved at"),
        (("3 results", "订单已保存"), "订单已保存"),
        (("INV-1002 for Acme Ltd",), "{item}"),
        (("Acme Ltd", "Baker Street"), None),
    ],
)
def test_only_what_another_item_would_show_too_is_expected(appeared, expected):
    found = draft(OPENING, on_page("click", "link", "Open", row=("Acme Ltd", "INV-1002"), appeared=appeared))

    assert arguments(found)[1].get("expect") == expected


@pytest.mark.parametrize("stored", ["erp", ""])
def test_signing_in_happens_once_by_a_stored_credential_or_by_the_user(stored):
    found = draft(
        OPENING,
        on_page("fill", "textbox", "User", "ada"),
        on_page("fill", "textbox", "Password", secret=True),
        on_page("click", "button", "Sign in"),
        on_page("fill", "textbox", "Purpose", "Taxi", address=f"https://{SITE}/home?session=abc"),
        stored=stored,
    )

    steps = procedure_of(found).steps
    assert [step.once for step in steps] == [True] * 4 + [False] * 2
    assert (steps[2].tool, steps[2].arguments.get("credential")) == (
        ("browser_act", "erp") if stored else ("take_over", None)
    )
    assert steps[4].arguments == {"url": f"https://{SITE}/home"}
    assert [*parameters(found)] == ["purpose"]


@pytest.mark.parametrize(
    ("typed", "template"),
    [
        ("notes", "{date}-{file}"),
        ("memo 20270305", "memo {date:%Y%m%d}"),
        ("纪要2027年3月5日", "纪要{date:%Y年%-m月%-d日}"),
        ("05.03.2027", "{date:%d.%m.%Y}"),
    ],
)
def test_a_saved_file_keeps_its_folder_and_is_named_by_date_as_the_user_wrote_it(typed, template):
    found = draft(
        Deed("desktop_open", {"program": "mousepad"}),
        in_window("fill", "textbox", "Name:", f"notes/{typed}.txt", inside=("Save As",)),
        in_window("press", "button", "Save", appeared=(f"notes/{typed}.txt - Mousepad",)),
        in_window("close", "window", "", inside=(f"notes/{typed}.txt - Mousepad",)),
        made=[f"notes/{typed}.txt"],
        said=("only this folder, name them by date",),
    )

    _, name, save, close = arguments(found)
    assert name["text"] == f"notes/{template}.txt"
    assert [save["expect"]] == close["control"]["inside"] == [f"notes/{template}.txt - Mousepad"]
    assert (parameters(found)["date"].example, parameters(found)["date"].default) == ("2027-03-05", "today")
    assert (found.paths, found.reads, found.programs) == (("notes/**",), ("notes/**",), ("mousepad",))
    assert procedure_of(found).needs[:3] == (
        ProgramNeed("mousepad"),
        FileNeed("notes", "be a folder"),
        FileNeed(f"notes/{template}.txt", "not exist"),
    )


@pytest.mark.parametrize(
    "said",
    [
        "Save them in the invoices folder, name them by date and never overwrite anything. "
        "The amount must be at least 10, amount no more than 1,000; only Travel, Meals or Hotel. "
        "Only orders starting with INV-. If anything goes wrong, skip it. Ask Bob first",
        "Put the invoices in the invoices folder, name them by date and never overwrite anything. "
        "Amount at least 10, amount up to 1,000. Only Travel, Meals or Hotel kinds. "
        "Order numbers always start with INV-. If one can't be found just move on to the next. Ask Bob first",
        "只保存到 invoices 文件夹，按日期命名，不要覆盖已有文件。"
        "Amount 不少于10，不超过1,000；只选Travel、Meals或Hotel。"
        "只处理以INV-开头的订单。如果出错，就跳过。先问一下老王",
    ],
)
def test_constraints_in_either_language_become_scope_and_the_rest_is_said_not_to_be(said):
    found = exporting(said)

    assert [bool(in_force(found, each)) for each in found.constraints] == [True] * 8 + [False]
    assert (found.paths, found.on_surprise) == (("invoices/**",), "skip")
    assert arguments(found)[-1]["text"] == "invoices/{date}-{item}.pdf"
    assert {name: each.allowed for name, each in parameters(found).items()} == {
        "amount": ("10..1000",),
        "kind": ("Travel", "Meals", "Hotel"),
        "item": ("INV-*",),
        "date": (),
    }
    assert scope_of(found).count("(not enforced)") == 1
    assert [each.when for each in failures_of(found, procedure_of(found), TODAY)[:4]] == [
        f"An item has `{given}`" for given in ("amount=1001", "kind=other", "item=other", "date=someday")
    ]


@pytest.mark.parametrize(
    "said",
    [
        "not only this folder",
        "only this folder on Mondays",
        "skip the cancelled orders",
        "no more than 5 orders",
        "if the amount is wrong, stop",
        "金额有问题就跳过",
        "don't name them by date",
        "never delete anything",
        "只处理已付款的订单",
    ],
)
def test_what_only_sounds_like_a_known_constraint_is_not_shown_as_enforced(said):
    found = exporting(said)

    assert [each.holds for each in found.constraints] == [()]
    assert replace(found, constraints=()) == exporting()


def test_a_constraint_stops_counting_as_enforced_when_the_user_widens_what_held_it():
    found = exporting("only the invoices folder, amount under 500")
    unlimited = tuple(replace(each, allowed=()) for each in found.values)

    for widened in (replace(found, paths=("invoices/**", "./*")), replace(found, values=unlimited)):
        assert scope_of(widened).count("(not enforced)") == 1


def test_a_name_that_was_searched_for_and_then_clicked_is_the_item_and_not_its_neighbour():
    clicked = on_page("click", "link", "Acme Ltd", row=("Leeds", "Open"))
    found = draft(OPENING, on_page("fill", "searchbox", "Firm", "Acme Ltd"), clicked)

    assert ([*parameters(found)], arguments(found)[2]["control"]) == (
        ["firm"],
        {"role": "link", "name": "{firm}"},
    )


@pytest.mark.parametrize("role", ["link", "text"])
def test_a_name_that_no_other_row_has_is_the_item(role):
    found = draft(OPENING, on_page("click", role, "Ann Lee", row=("M-102", "Leeds"), names_row=True))

    assert [value.text for value in found.values if value.varies] == ["Ann Lee"]
    assert arguments(found)[1]["control"] == {"role": role, "name": "{item}"}


def test_a_date_that_moves_on_is_not_said_to_keep_an_item_from_being_done_twice():
    assert "not enforced" not in scope_of(exporting("never do one twice"))
    assert "twice (not enforced)" in scope_of(exporting("never do one twice, name them by date"))


def test_a_files_name_is_not_replaced_where_it_is_only_the_same_word():
    found = draft(OPENING, on_page("click", "link", "All orders", files=("orders.csv",)), made=["orders.csv"])

    opening, download = arguments(found)
    assert opening == OPENING.arguments
    assert (download["control"]["name"], download["text"]) == ("All orders", "{file}.csv")


def test_a_file_whose_ending_the_program_adds_is_still_dated_and_checked():
    saving = in_window("fill", "textbox", "Name:", "out/memo")
    found = draft(saving, made=["out/memo.odt"], said=("name them by date",))

    [step] = procedure_of(found).steps
    assert (step.arguments["text"], step.checks) == ("out/{date}-{name}", ("exists out/{date}-{name}.odt",))


def test_a_dropped_step_takes_its_parameter_and_its_needed_control_along():
    found = exporting()
    found = replace(found, steps=(found.steps[0], replace(found.steps[1], kept=False), *found.steps[2:]))

    assert [*parameters(found)] == ["item"]
    assert ControlNeed(Mark("textbox", "Amount")) not in procedure_of(found).needs


def test_a_skill_has_to_allow_what_it_was_shown():
    for found, why in (
        (exporting("amount at most 100"), "amount is “120”"),
        (replace(exporting(), failures=(FailureExample("`amount=9`", "It stops"),)), "does not refuse"),
        (replace(exporting(), paths=("out/**",)), "It makes INV-1002.pdf"),
    ):
        with pytest.raises(WrongCall, match=why):
            check(found, procedure_of(found), TODAY)
    with pytest.raises(WrongCall, match="Nothing was done"):
        draft(OPENING)
