"""Which model a name, the settings and the environment mean."""

import asyncio
import os
from dataclasses import replace

from deskhand.core.errors import WrongCall
from deskhand.core.messages import ModelRef
from deskhand.models import addresses, ollama
from deskhand.models.errors import NoModel
from deskhand.models.local.weights import full_name
from deskhand.models.presets import Provider, provider_named, providers
from deskhand.settings.folders import Folders
from deskhand.settings.keys import Keys
from deskhand.settings.members import MemberSettings
from deskhand.settings.schema import ModelSettings, Settings

MAIN_KEY = "DESKHAND_API_KEY"
SMALLEST_WINDOW = 1024


def parse(spec: str) -> tuple[Provider, str]:
    """The provider and the model's name. A provider alone stands for its default model."""
    prefix, _, name = (part.strip() for part in spec.partition(":"))
    provider = provider_named(prefix)
    if not (name := name or provider.default):
        raise WrongCall(f"{provider.name} has no default model. Name one, as in {provider.name}:NAME.")
    return provider, full_name(name) if provider.name == "local" else name


def full_spec(spec: str) -> str:
    """The one spelling of a model. What names no model stays as it is."""
    try:
        provider, name = parse(spec)
    except WrongCall:
        return spec
    return f"{provider.name}:{name}"


def table_of(spec: str, settings: Settings) -> str:
    """What the settings file calls this model under `models`, or would."""
    full = full_spec(spec)
    spellings = (spec, full, *(name for name in settings.models if full_spec(name) == full))
    return next((name for name in spellings if name in settings.models), full)


def own_settings(spec: str, settings: Settings) -> ModelSettings:
    return settings.models.get(table_of(spec, settings)) or ModelSettings()


def main_spec(settings: Settings) -> str | None:
    return variable("DESKHAND_MODEL") or settings.model


def variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def overriding() -> tuple[str, ...]:
    """The variables that are set, of those that override the main model."""
    return tuple(
        filter(variable, ("DESKHAND_MODEL", "DESKHAND_BASE_URL", MAIN_KEY, "DESKHAND_CONTEXT_WINDOW"))
    )


def resolve(spec: str, settings: Settings) -> ModelRef:
    provider, name = parse(spec)
    if isinstance(settings, MemberSettings) and not _is_offered(provider, name, settings):
        raise WrongCall(f"This server does not offer the model {spec}. Choose one of those that it lists.")
    traits, own = provider.traits_of(name), _overrides(spec, settings)
    local = provider.name == "local"
    return ModelRef(
        provider.name,
        name,
        base_url="" if local else _address(provider, name, own),
        key_name=None if local else own.key_name or key_name_of(provider),
        window=own.window or traits.window,
        vision=traits.vision if own.vision is None else own.vision,
    )


def named_in(settings: Settings) -> list[str]:
    specs = (*settings.models, settings.model, settings.compaction_model, settings.fallback_model)
    return list(dict.fromkeys(full_spec(spec) for spec in specs if spec))


def _is_offered(provider: Provider, name: str, settings: Settings) -> bool:
    """Those that the owner has named, and those that are found without being named."""
    main = full_spec(main_spec(settings) or "")
    found = name == provider.default if provider.key_names else provider.name == "ollama" and not main
    return found or f"{provider.name}:{name}" in (main, *named_in(settings))


def key_name_of(provider: Provider) -> str | None:
    return next(filter(variable, provider.key_names), None) or next(iter(provider.key_names), None)


async def default_model(settings: Settings, folders: Folders) -> ModelRef:
    spec = main_spec(settings) or await found_spec(folders)
    model = resolve(spec, settings)
    if model.provider != "ollama":
        return model
    own, told = _overrides(spec, settings), await ollama.describe(model.base_url, model.name)
    vision = told.vision if own.vision is None else own.vision
    return replace(model, window=own.window or told.window or model.window, vision=vision)


async def found_spec(folders: Folders) -> str:
    if variable("DESKHAND_BASE_URL"):
        # Taking some other provider would send the user's files where they did not mean them to go.
        raise WrongCall(
            "DESKHAND_BASE_URL is set, but no model is named for it. Set DESKHAND_MODEL too, "
            "such as DESKHAND_MODEL=openai-compatible:NAME."
        )
    if provider := await asyncio.to_thread(_provider_with_a_key, Keys(folders.root)):
        return provider
    if names := await ollama.usable_models():
        return f"ollama:{names[0]}"
    raise NoModel(
        "No model is set, no provider's key is in the environment, and no Ollama is running with a model "
        "that can call tools. Run `deskhand model` at a terminal to choose one (an open model on this "
        "computer needs no account), or set DESKHAND_MODEL=provider:name and DESKHAND_API_KEY."
    )


def _provider_with_a_key(keys: Keys) -> str | None:
    for look_up in (variable, keys.get):
        for provider in providers().values():
            if any(map(look_up, provider.key_names)):
                return provider.name
    return None


def _overrides(spec: str, settings: Settings) -> ModelSettings:
    """The settings file's word on this model and, for the main one, the environment's over that."""
    own = own_settings(spec, settings)
    if not is_main(spec, settings):
        return own
    changes: dict[str, object] = {}
    if address := variable("DESKHAND_BASE_URL"):
        changes["base_url"] = addresses.checked(address, "DESKHAND_BASE_URL")
        if own.base_url and own.base_url.rstrip("/") != changes["base_url"]:
            changes["key_name"] = None  # That key was saved for the other address.
    if variable(MAIN_KEY):
        changes["key_name"] = MAIN_KEY
    if window := variable("DESKHAND_CONTEXT_WINDOW"):
        changes["window"] = _window(window)
    return own.model_copy(update=changes)


def is_main(spec: str, settings: Settings) -> bool:
    try:
        return parse(main_spec(settings) or "") == parse(spec)
    except WrongCall:
        return False


def _window(text: str) -> int:
    if not text.isdecimal() or int(text) < SMALLEST_WINDOW:
        raise WrongCall(
            f"DESKHAND_CONTEXT_WINDOW is {text!r}. Make it a number of tokens, {SMALLEST_WINDOW} or more."
        )
    return int(text)


def _address(provider: Provider, name: str, own: ModelSettings) -> str:
    spec = f"{provider.name}:{name}"
    if own.base_url:
        return addresses.checked(own.base_url, f"The base_url of {spec}")
    if provider.name == "ollama":
        return ollama.address()
    if not provider.base_url:
        raise WrongCall(
            f"{spec} needs the address of its server. Run `deskhand model set {spec} --base-url URL`, "
            "or for the main model set DESKHAND_BASE_URL."
        )
    return provider.base_url
