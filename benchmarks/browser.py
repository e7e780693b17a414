"""Measure the browser: what a long page costs at first look, and an action beside bare Playwright's.

    .venv/bin/python -m benchmarks.browser

An action of Deskhand's is the time from the scripted model's reply to its next request, so with the gate,
the new snapshot, the journal and the scene. Bare Playwright makes the same move by the same kind of ref, and
takes its own snapshot. The two take turns, so that other work on the machine slows both.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from playwright.sync_api import Page, sync_playwright

from deskhand.core import tokens
from deskhand.host.browser.program import program
from deskhand.settings.schema import BrowserSettings
from tests.app.conftest import FLAGS
from tests.scripted import ScriptedModel, call, say
from tests.shop import Shop, orders, ref_in

MOST_TOKENS, MOST_RATIO = 4000, 1.5
WIDGETS = """<button onclick="out.textContent++">Count</button> <p id=out>0</p>
<label>Note <input></label> <a href="?again">Again</a>"""


@dataclass
class Case:
    title: str
    rows: int
    action: str
    control: str
    rounds: int = 25
    ours: list[float] = field(default_factory=list)
    bare: list[float] = field(default_factory=list)

    @property
    def ratio(self) -> float:
        return statistics.median(self.ours) / statistics.median(self.bare)


CASES = [
    Case("Click, 20 rows", 20, "click", 'button "Count"'),
    Case("Fill, 20 rows", 20, "fill", 'textbox "Note"'),
    Case("Follow a link, 20 rows", 20, "click", 'link "Again"'),
    Case("Click, 1,000 rows", 1000, "click", 'button "Count"', rounds=7),
]


def bare_move(page: Page, case: Case, snapshot: str, text: str) -> str:
    began = time.perf_counter()
    control = page.locator(f"aria-ref={ref_in(snapshot, case.control)}")
    control.fill(text) if case.action == "fill" else control.click()
    page.wait_for_load_state("domcontentloaded")
    snapshot = page.aria_snapshot(mode="ai")
    case.bare.append(time.perf_counter() - began)
    return snapshot


def replies(shop: Shop, bare: Callable[..., Any], looks: list[int]) -> Iterator[Any]:
    """Is sent each result, and yields the next reply."""
    for case in CASES:
        shop.serve(f"/{case.rows}", orders(case.rows).replace("<table>", f"{WIDGETS}<table>"))
        url = f"{shop.url}/{case.rows}"
        snapshot = bare(lambda page, to: page.goto(to) and page.aria_snapshot(mode="ai"), url)
        result = yield call("browser_open", url=url)
        looks.append(tokens.estimate(result))
        for n in range(case.rounds):
            snapshot = bare(bare_move, case, snapshot, f"note {n}")
            text = {"text": f"note {n}"} if case.action == "fill" else {}
            reply = call(
                "browser_act", action=case.action, ref=ref_in(result, case.control), **text, why=str(n)
            )
            began = time.perf_counter()
            result = yield reply
            case.ours.append(time.perf_counter() - began)
            assert result.startswith("Done:"), result
    yield say("Done.")


def measure(folder: str) -> int:
    """Returns the tokens of the longest first look."""
    shop, model, looks = Shop(), ScriptedModel(), list[int]()
    with ThreadPoolExecutor(1) as thread:  # Playwright's objects belong to the thread that made them.
        playwright = thread.submit(lambda: sync_playwright().start()).result()
        launch = {"executable_path": program(BrowserSettings()), "args": FLAGS}
        page = thread.submit(lambda: playwright.chromium.launch(**launch).new_page()).result()
        script = replies(shop, lambda work, *more: thread.submit(work, page, *more).result(), looks)

        def answer(request: Any) -> Any:
            results = [each["content"] for each in request["messages"] if each["role"] == "tool"]
            return script.send(results[-1] if results else None)

        model.otherwise = answer
        variables = {"HOME": folder, "MODEL": "openai-compatible:scripted", "BASE_URL": model.url}
        variables |= {"API_KEY": "none", "CONTEXT_WINDOW": "1000000"}
        command = [sys.executable, "-m", "deskhand", "run", "Work", "--access", "full"]
        environment = os.environ | {f"DESKHAND_{name}": value for name, value in variables.items()}
        with tempfile.TemporaryDirectory() as workspace:
            subprocess.run(command, cwd=workspace, env=environment, check=True, stdout=subprocess.DEVNULL)
        thread.submit(playwright.stop).result()
    return max(looks)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        first_look = measure(folder)
    print(f"First look at 1,000 rows: {first_look:,} tokens (target: under {MOST_TOKENS:,})")
    for case in CASES:
        ours, bare = (statistics.median(each) * 1000 for each in (case.ours, case.bare))
        print(
            f"{case.title:<24}{ours:7.0f} ms, bare {bare:5.0f} ms: {case.ratio:.2f}× (target: {MOST_RATIO}×)"
        )
    sys.exit(first_look >= MOST_TOKENS or any(case.ratio > MOST_RATIO for case in CASES))


if __name__ == "__main__":
    main()
