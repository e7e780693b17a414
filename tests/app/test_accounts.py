"""Signing in at npm's oidc-provider, which wants PKCE and rotates its refresh tokens."""

import re

import httpx2
import pytest
from playwright.async_api import expect

from tests import providers
from tests.app.browsing import assert_accessible
from tests.pairing import bearer, with_tls
from tests.scripted import say

STORED = "JSON.stringify([{...localStorage}, {...sessionStorage}])"


@pytest.fixture
def company(model, serve, tmp_path, monkeypatch):
    monkeypatch.setenv("DESKHAND_CLIENT_SECRET", providers.SECRET)
    afar, server = with_tls(), serve()
    provider = providers.RealProvider(tmp_path, server.url, afar)
    providers.use(provider.issuer, 'label = "Acme"\nrecheck_minutes = 0.01')
    yield server, provider, afar
    provider.close()


async def sign_in(page, name, meanwhile=lambda: None):
    await page.get_by_role("button", name="Sign in with Acme").click()
    await page.get_by_label("Who are you?").fill(name)
    meanwhile()
    await page.keyboard.press("Enter")


async def choose(page, person, item):
    await page.get_by_role("button", name=f"Account: {person}").click()
    await page.get_by_role("menuitem", name=item).click()


def status(server, token, path="/tasks"):
    return httpx2.get(f"{server.url}/api{path}", headers=bearer(token), trust_env=False).status_code


async def test_people_sign_in_one_after_another_and_each_finds_only_their_own(company, model, browser):
    server, provider, _ = company
    provider.knows("ada", "staff", name="Ada Lovelace", email="ada@example.test")
    provider.knows("eve", "visitors")
    provider.knows("ivo", "it")
    model.script(say("The sums are right."))
    page = await browser.open(server, signed_in=False)
    await expect(page.get_by_role("button", name="Sign in with Acme")).to_be_visible()
    await assert_accessible(page)

    # The process that finishes a sign-in is not the one that began it.
    await sign_in(page, "ada", lambda: (server.stop(), server.start()))
    composer = page.get_by_role("main").get_by_role("textbox")
    await composer.fill("Check the salaries")
    await composer.press("Enter")
    await expect(page.get_by_text("The sums are right.")).to_be_visible()
    await composer.fill("An unsent thought")
    await expect(page.get_by_role("link", name="Organisation")).to_have_count(0)
    await choose(page, "Ada Lovelace", "API tokens")
    await page.get_by_role("button", name="New token").click()
    await page.get_by_label("Name").fill("nightly")
    await assert_accessible(page)
    await page.get_by_role("button", name="Make the token").click()
    secret = await page.get_by_text(re.compile("^deskhand_")).inner_text()
    await page.get_by_role("button", name="Done").click()
    session = await page.evaluate("JSON.parse(localStorage['deskhand.token'])")
    assert (status(server, secret), status(server, session)) == (200, 200)
    assert "unsent thought" in await page.evaluate(STORED)

    await choose(page, "Ada Lovelace", "Sign out")
    await page.wait_for_url(f"{server.url}/")
    await expect(page.get_by_role("button", name="Sign in with Acme")).to_be_visible()
    assert not re.search("unsent|accounts|deskhand_", await page.evaluate(STORED))
    assert (status(server, secret), status(server, session)) == (200, 401)

    await sign_in(page, "eve")
    await expect(page.get_by_text("eve is in no group that may use Deskhand.")).to_be_visible()

    await sign_in(page, "ivo")
    await expect(page.get_by_role("button", name="Account: ivo")).to_be_visible()
    await expect(page.get_by_role("link", name="New task")).to_have_count(0)
    await page.get_by_role("link", name="Members").click()
    await page.get_by_role("button", name="API tokens (1)").click()
    await assert_accessible(page)
    await page.get_by_role("button", name="Disable ada").click()
    await page.get_by_role("dialog").get_by_role("button", name="Disable").click()
    await expect(page.get_by_role("button", name="Enable ada")).to_be_visible()
    assert status(server, secret) == 401
    assert [each["name"] for each in server.get("/members")] == ["ada", "ivo"]


async def test_a_sign_in_from_afar_leads_back_to_its_page_and_ends_with_removal_at_the_provider(
    company, browser
):
    server, provider, afar = company
    provider.knows("ada", "staff")
    page = await browser.open(server, f"{afar}/schedules", signed_in=False)

    await sign_in(page, "ada")
    await expect(page.get_by_role("heading", name="Schedules", level=1)).to_be_visible()
    provider.removes("ada")

    await expect(page.get_by_role("button", name="Sign in with Acme")).to_be_visible()
    assert [each["roles"] for each in server.get("/members")] == [[]]
