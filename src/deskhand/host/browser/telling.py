"""What the model is told besides the page itself."""

from collections.abc import Sequence

from deskhand.core.effects import View
from deskhand.core.rules import Rule
from deskhand.core.wording import clipped, listed
from deskhand.host.browser import paging
from deskhand.host.browser.outline import Outline, squeezed
from deskhand.host.browser.tabs import Tab, Tabs
from deskhand.host.browser.traffic import Stopped, Traffic


def first_look(outline: Outline, tokens: int, ref: str = "") -> str:
    return paging.overview(outline, min(tokens * 2 // 3, paging.FIRST_LOOK), ref)


def withheld(site: str, rule: Rule) -> str:
    return f"The rule `{rule}` keeps what {site} shows from every model."


def unseen(tab: Tab, traffic: Traffic) -> str:
    """Why the model may not see this tab."""
    if rule := traffic.policy.withholding("site", tab.site):
        return withheld(tab.site, rule)
    decision = traffic.policy.judge(View("site", tab.site))
    if decision.verdict == "deny":
        return f"The tab shows {tab.site}, which is closed by {decision.reason}."
    if tab.site and not traffic.is_granted(tab.site):
        return f"The tab shows {tab.site}, which this task has not been granted. browser_read asks for it."
    return ""


def heading(tabs: Tabs, traffic: Traffic, credentials: list[str]) -> str:
    tab = tabs.active
    lines = [f"Page: {tab.outline.title}", f"Address: {clipped(tab.page.url, 500)}"]
    if len(tabs.all) > 1:
        lines.append("Tabs: " + "; ".join(_tab(each, each is tab, traffic) for each in tabs.all))
    if credentials and any(line.role == "textbox" for line in tab.outline.lines):
        lines.append(f"Stored credentials for it: {listed(credentials)}")
    if tab.dialog:
        lines.append(
            f"A {tab.dialog.type} dialog waits for `accept` or `dismiss`: {tab.dialog.message[:500]}"
        )
    return "\n".join(lines)


def _tab(tab: Tab, active: bool, traffic: Traffic) -> str:
    title = "" if unseen(tab, traffic) else clipped(tab.outline.title, 40)
    return f"{tab.number} {'(this one)' if active else title or tab.site or '(empty)'}"


def notes(tabs: Tabs, traffic: Traffic) -> list[str]:
    """What has happened since they were last asked for."""
    silent = bool(traffic.policy.withholding("site", tabs.active.site))
    found = [*tabs.notes, *dict.fromkeys(_stopped(each) for each in traffic.stopped if not silent)]
    if traffic.blocked and not silent:
        found.append(f"Not loaded, as denied or private: {listed(sorted(traffic.blocked))}.")
    traffic.unsent = next((s.request for s in reversed(traffic.stopped) if not s.why), traffic.unsent)
    tabs.notes, traffic.stopped, traffic.blocked = [], [], set()
    return found


def _stopped(stopped: Stopped) -> str:
    if stopped.why:
        return f"The browser did not go to {stopped.address.site}. {stopped.why}"
    form = " with its form" if stopped.request["method"] == "POST" else ""
    return (
        f"The page leads on to {stopped.address.site}, which this task has not been granted. To ask, and to "
        f"go on there{form}, call browser_open with {clipped(stopped.request['url'], 4000)}"
    )


def shown(outline: Outline, notes: Sequence[str]) -> str:
    return outline.words + squeezed(" ".join((outline.url, *notes)))


def verdict(expect: str, before: Outline, after: Outline, met: bool) -> tuple[str, str]:
    """What the model is told, and what the record says was verified."""
    if not expect:
        return "", ""
    if not met:
        return (
            f"But “{expect}” did not appear. It may still have worked: look before you repeat it.",
            "",
        )
    earlier = shown(before, ()).count(squeezed(expect))
    if earlier and shown(after, ()).count(squeezed(expect)) <= earlier:
        return f"“{expect}” was on the page before, too, so it verifies nothing.", ""
    return f"As expected, the page shows “{expect}”.", f"the page shows “{expect}”"
