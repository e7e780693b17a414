import pytest

from deskhand.core.errors import WrongCall
from deskhand.core.messages import ModelRef
from deskhand.models import ollama
from deskhand.models.choice import default_model, resolve
from deskhand.models.client import Models
from deskhand.models.errors import NoModel
from deskhand.models.presets import providers
from deskhand.settings.keys import Keys
from deskhand.settings.schema import Settings
from tests.models.servers import Messages, completion, delta, document


@pytest.fixture
def environ(monkeypatch):
    def set_all(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)

    return set_all


@pytest.mark.parametrize("provider", providers().values(), ids=providers())
def test_every_preset_is_whole(provider):
    for pattern in provider.models:
        assert provider.traits_of(pattern.replace("*", "")).window >= 1024
    if provider.key_names:
        model = resolve(provider.name, Settings())
        assert model.base_url.startswith("https://")
        assert (model.name, model.key_name) == (provider.default, provider.key_names[0])


def test_a_name_may_hold_colons_and_slashes():
    assert resolve("openrouter:qwen/qwen3:free", Settings()).name == "qwen/qwen3:free"


def test_settings_override_the_preset():
    own = {"base_url": "https://proxy.invalid/v1/", "key_name": "MINE", "window": 9000, "vision": False}

    model = resolve("openai:x", Settings(models={"openai:x": own}))

    assert model == ModelRef("openai", "x", "https://proxy.invalid/v1", "MINE", 9000, False)


@pytest.mark.parametrize("named_by", ["environment", "settings"])
def test_the_environment_overrides_the_main_model_only(environ, named_by):
    environ(DESKHAND_BASE_URL="http://a.invalid/v1", DESKHAND_API_KEY="k", DESKHAND_CONTEXT_WINDOW="8192")
    if named_by == "environment":
        environ(DESKHAND_MODEL="glm:main")
    settings = Settings(model="glm:main" if named_by == "settings" else "glm:other")

    main, other = resolve("glm:main", settings), resolve("glm:other", settings)

    assert (main.base_url, main.key_name, main.window) == ("http://a.invalid/v1", "DESKHAND_API_KEY", 8192)
    assert (other.base_url, other.key_name) == (providers()["glm"].base_url, "ZHIPUAI_API_KEY")
    assert other.window != 8192


def test_a_key_saved_for_one_server_does_not_follow_the_environment_to_another(environ):
    spec = "openai-compatible:m"
    environ(DESKHAND_BASE_URL="http://b.invalid/v1")
    settings = Settings(model=spec, models={spec: {"base_url": "http://a.invalid/v1", "key_name": "A_KEY"}})

    assert resolve(spec, settings).key_name is None


async def test_anthropic_speaks_messages_to_the_address_given(server, ask, folders, environ):
    environ(DESKHAND_MODEL="anthropic:x", DESKHAND_BASE_URL=server.origin, DESKHAND_API_KEY="k")
    server.script(Messages().answer(*Messages().text("Hi")))

    await ask(await default_model(Settings(), folders))

    assert (server.heard[0].path, server.heard[0].headers["x-api-key"]) == ("/v1/messages", "k")


async def test_a_server_of_ones_own_needs_no_key_and_gets_no_other(server, ask, folders, environ):
    environ(DESKHAND_MODEL="openai-compatible:m", DESKHAND_BASE_URL=server.url, OPENAI_API_KEY="k")
    server.script(completion(delta(content="Hi")))

    await ask(await default_model(Settings(), folders))

    assert "authorization" not in server.heard[0].headers


@pytest.mark.parametrize(
    "address",
    [
        "https://me:hunter2@a.invalid",
        "https://a.invalid/v1?key=hunter2",
        "hunter2",
        "http://a.invalid:hunter2",
    ],
)
def test_an_address_with_credentials_or_of_no_use_is_refused_unshown(environ, address):
    environ(DESKHAND_MODEL="openai:x", DESKHAND_BASE_URL=address)

    with pytest.raises(WrongCall, match="DESKHAND_BASE_URL") as caught:
        resolve("openai:x", Settings())

    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("spec", "advice"),
    [
        ("deepsek:x", "Did you mean deepseek?"),
        ("gpt-5.5", "Did you mean openai:gpt-5.5?"),
        ("ollama", "ollama:NAME"),
        ("openai-compatible:m", "--base-url"),
        ("local:qwen", "qwen3.5-4b"),
        ("local:hf:a/../../b.gguf", "hf:OWNER"),
    ],
)
def test_a_wrong_name_gets_advice(spec, advice):
    with pytest.raises(WrongCall) as caught:
        resolve(spec, Settings())

    assert advice in str(caught.value)


@pytest.mark.parametrize("window", ["8k", "12", "-1"])
def test_a_wrong_window_is_refused(environ, window):
    environ(DESKHAND_MODEL="openai:x", DESKHAND_CONTEXT_WINDOW=window)

    with pytest.raises(WrongCall, match="DESKHAND_CONTEXT_WINDOW"):
        resolve("openai:x", Settings())


def run_ollama(server, loaded=()):
    abilities = {"embedder": ["embedding"], "talker": ["completion"], "qwen3:8b": ["tools", "vision"]}
    server.routes["/api/tags"] = document({"models": [{"name": name} for name in abilities]})
    server.routes["/api/show"] = lambda heard: document({"capabilities": abilities[heard.body["model"]]})
    server.routes["/api/ps"] = document({"models": list(loaded)})


async def test_the_default_is_the_most_deliberate_choice_there_is(server, folders, environ):
    async def default(**settings):
        return str(await default_model(Settings(**settings), folders))

    with pytest.raises(NoModel, match="deskhand model"):
        await default()
    run_ollama(server)
    assert await default() == "ollama:qwen3:8b"
    Keys(folders).save("OPENAI_API_KEY", "k")
    assert (await default()).startswith("openai:")
    environ(DEEPSEEK_API_KEY="k")
    assert (await default()).startswith("deepseek:")
    assert await default(model="kimi:x") == "kimi:x"
    environ(DESKHAND_MODEL="glm:x")
    assert await default(model="kimi:x") == "glm:x"


async def test_an_address_with_no_model_never_falls_to_another_provider(folders, environ):
    environ(DESKHAND_BASE_URL="http://a.invalid/v1", OPENAI_API_KEY="k")

    with pytest.raises(WrongCall, match="DESKHAND_MODEL"):
        await default_model(Settings(), folders)


async def test_ollama_is_asked_for_the_window_unless_the_user_gave_one(server, folders):
    run_ollama(server, [{"name": "qwen3:8b", "context_length": 4096}])

    found = await default_model(Settings(), folders)
    given = await default_model(Settings(models={"ollama:qwen3:8b": {"window": 9000}}), folders)

    assert (found.base_url, found.window, found.vision, given.window) == (server.url, 4096, True, 9000)


@pytest.mark.parametrize(
    ("host", "address"),
    [
        ("", "http://127.0.0.1:11434/v1"),
        ("0.0.0.0", "http://127.0.0.1:11434/v1"),
        (":9000", "http://127.0.0.1:9000/v1"),
        ("[::1]", "http://[::1]:11434/v1"),
        ("https://box.invalid/", "https://box.invalid/v1"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(environ, host, address):
    environ(OLLAMA_HOST=host)

    assert ollama.address() == address


def test_a_missing_key_is_named_until_it_is_saved(folders):
    models, model = Models(Settings(), folders), resolve("kimi:x", Settings())
    assert "`deskhand model key kimi`" in models.missing_key(model)

    Keys(folders).save("MOONSHOT_API_KEY", "k")

    assert models.missing_key(model) is None


@pytest.mark.parametrize("change", [{"DESKHAND_BASE_URL": "http://b.invalid"}, {"DESKHAND_MODEL": "glm:x"}])
def test_the_main_key_does_not_count_once_it_is_meant_for_another_address(folders, environ, change):
    environ(DESKHAND_MODEL="kimi:x", DESKHAND_API_KEY="k")
    models, model = Models(Settings(), folders), resolve("kimi:x", Settings())
    environ(DESKHAND_MODEL="kimi:y")
    assert models.missing_key(model) is None

    environ(**change)

    assert "another address" in models.missing_key(model)
