"""Reading the settings file, and changing it without losing the user's comments."""

import tomllib
from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from deskhand.core.errors import WrongCall
from deskhand.settings.folders import Folders
from deskhand.settings.schema import Settings


def load_settings(folders: Folders) -> Settings:
    return _parse(_text(folders), folders)


def save_setting(folders: Folders, keys: Sequence[str], value: object) -> None:
    """Set one value, such as `("models", "ollama:qwen3", "window")`."""
    import tomlkit

    table: Any
    document = table = tomlkit.parse(_text(folders))
    for key in keys[:-1]:
        table = table.setdefault(key, tomlkit.table())
    table[keys[-1]] = value
    text = tomlkit.dumps(document)
    _parse(text, folders)
    folders.create()
    draft = folders.settings_file.with_suffix(".new")
    draft.write_text(text, encoding="utf-8", newline="")
    draft.replace(folders.settings_file)


def _text(folders: Folders) -> str:
    try:
        return folders.settings_file.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError:
        raise WrongCall(f"{folders.settings_file} is not UTF-8. Save it again as UTF-8.") from None


def _parse(text: str, folders: Folders) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise WrongCall(f"{folders.settings_file} is not valid TOML: {error}.") from None
    except ValidationError as error:
        faults = (
            f"{'.'.join(map(str, fault['loc']))}: "
            + ("there is no such setting" if fault["type"] == "extra_forbidden" else fault["msg"])
            for fault in error.errors()
        )
        raise WrongCall(f"{folders.settings_file} needs mending. {'; '.join(faults)}.") from None
