"""What a provider may answer. tests/app/test_accounts.py signs in at a real one."""

import asyncio
import base64
from urllib.parse import parse_qsl, urlsplit

import pytest
from joserfc.jwk import ECKey, OctKey

from deskhand.core.errors import DeskhandError, Refused, WrongCall
from deskhand.desk.desk import Desk
from deskhand.desk.organisation import disabling, provider_tokens, signing_in, standing, tokens
from tests import providers
from tests.driver import configure, home, later

ORIGIN, SECRET = "http://127.0.0.1:1", "a" * 64


@pytest.fixture
def provider():
    providers.use((started := providers.ScriptedProvider()).issuer)
    yield started
    started.close()


@pytest.fixture
async def root(provider):
    async with Desk("app") as desk:
        yield desk


async def sign_in(desk, provider, *, secret=SECRET, answer=None, id_token=None, **claims):
    asked = dict(parse_qsl(urlsplit(await signing_in.start(desk, ORIGIN, SECRET, afresh=False)).query))
    given = provider.tokens(**{"nonce": asked["nonce"], **claims})
    provider.pages["/token"] = given | {"id_token": id_token(given["id_token"])} if id_token else given
    answer = {"state": asked["state"], "code": "c", **(answer or {})}
    return await signing_in.finish(desk, ORIGIN, secret, answer)


def unsigned(token):
    return base64.urlsafe_b64encode(b'{"alg":"none"}').decode().strip("=") + f".{token.split('.')[1]}."


async def test_an_answer_that_is_not_for_this_browser_client_and_moment_makes_no_account(root, provider):
    shared = OctKey.generate_key(parameters={"kid": provider.key.kid})
    provider.pages["/keys"]["keys"].append(shared.as_dict())
    provider.pages["/userinfo"] = {"sub": "2", "groups": ["it"]}
    wrong = [
        ({"secret": "b" * 64}, "not begun in this window"),
        ({"answer": {"state": ""}}, "not begun in this window"),
        ({"answer": {"iss": f"{provider.issuer}/other"}}, "not begun in this window"),
        ({"answer": {"error": "access_denied"}}, "did not sign you in: access_denied"),
        ({"nonce": "another"}, "nonce"),
        ({"nonce": None}, "nonce"),
        ({"aud": "another-client"}, "aud"),
        ({"aud": ["deskhand", "another-client"], "azp": "another-client"}, "azp"),
        ({"iss": f"{provider.issuer}/other"}, "iss"),
        ({"exp": 1_000_000}, "expired"),
        ({"sub": ""}, "ID token"),
        ({"key": ECKey.generate_key()}, "signature"),
        ({"key": shared, "algorithm": "HS256"}, "does not hold"),
        ({"id_token": unsigned}, "does not hold"),
        ({"id_token": lambda _: None}, "does not hold"),
        ({"groups": None}, "about someone else"),
        ({"groups": ["visitors"]}, "ada is in no group that may use Deskhand"),
    ]

    for how, cause in wrong:
        with pytest.raises(Refused, match=cause):
            await sign_in(root, provider, **how)

    assert await root.directory.all() == []
    provider.rotate()
    assert (await sign_in(root, provider))[0].roles == ("member",)


async def test_an_account_goes_by_the_subject_and_takes_its_roles_anew_each_time(root, provider):
    (ada, session), (same, _) = await asyncio.gather(
        *(sign_in(root, provider, email="ada@example.test") for _ in range(2))
    )
    namesake, _ = await sign_in(root, provider, sub="2", email="ada@example.test")
    posing, _ = await sign_in(root, provider, sub="3", preferred_username=root.owner.name)
    renamed, _ = await sign_in(root, provider, preferred_username="lovelace", groups=["audit", "it"])

    assert (same.id, renamed.id, renamed.name) == (ada.id, ada.id, "ada")
    assert (namesake.name, posing.name != root.owner.name) == ("ada-2", True)
    assert (await tokens.holder(root, session))[0].roles == ("auditor", "administrator")
    with pytest.raises(Refused, match="no group"):
        await sign_in(root, provider, groups=[])
    assert await tokens.holder(root, session) is None
    await disabling.disable(root, namesake)
    with pytest.raises(Refused, match="ada-2 is disabled"):
        await sign_in(root, provider, sub="2")
    stored = b"".join(each.read_bytes() for each in home().rglob("*") if each.is_file())
    assert not any(secret.encode() in stored for secret in (session, "a-refresh-token", "an-access-token"))


@pytest.mark.parametrize("name", ["realm.roles", "https://example.test/roles"])
async def test_groups_come_from_the_claim_that_the_settings_name(root, provider, name):
    configure("")
    providers.use(provider.issuer, f'groups_claim = "{name}"')
    root.reload()

    account, _ = await sign_in(
        root, provider, realm={"roles": ["it"]}, **{"https://example.test/roles": "it"}
    )

    assert (account.groups, account.roles) == (("it",), ("administrator",))


async def test_a_recheck_follows_the_provider_and_outlasts_its_absence(root, provider, monkeypatch):
    account, session = await sign_in(root, provider)
    desk, made = root.of(account), await tokens.make(root, account, "nightly", ["tasks"], 30)

    async def rechecked(answer):
        provider.pages["/token"] = answer
        later(monkeypatch, 16 * 60)
        await signing_in.recheck(root)
        return (await tokens.holder(root, made.secret))[0].roles

    def with_a_new_key():
        provider.rotate()
        return provider.tokens(groups=["staff", "audit"]) | {"access_token": "a-later-one"}

    assert await rechecked(None) == await rechecked({"error": "invalid_client"}) == ("member",)
    assert await rechecked(with_a_new_key) == ("member", "auditor")
    assert await provider_tokens.access_token(desk) == "a-later-one"
    assert await tokens.holder(root, session) and not await standing.lacking(desk)
    assert await rechecked({"error": "invalid_grant"}) == ()
    assert not await tokens.holder(root, session) and await standing.lacking(desk)
    assert await provider_tokens.access_token(desk) is None


async def test_a_provider_that_is_set_up_wrongly_is_named_as_the_cause(root, provider):
    for change, cause in (
        ({"token_endpoint": "http://id.invalid/token"}, "no https address as its token_endpoint"),
        ({"issuer": "https://id.invalid"}, "calls itself https://id.invalid"),
    ):
        provider.metadata.update(change)
        with pytest.raises(DeskhandError, match=cause):
            await signing_in.start(root, ORIGIN, SECRET, afresh=False)
    provider.pages.clear()
    with pytest.raises(DeskhandError, match=r"no usable answer \(HTTP 503\)"):
        await signing_in.start(root, ORIGIN, SECRET, afresh=False)
    for issuer, more, cause in (
        ("http://id.invalid", "", "https address"),
        (provider.issuer, 'parameters.state = "x"', "sets the parameter state itself"),
    ):
        configure("")
        providers.use(issuer, more)
        with pytest.raises(WrongCall, match=cause):
            root.reload()
