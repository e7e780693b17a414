"""Skills' files, as they cross to and from a computer."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FoundSkill:
    folder: str
    text: str = ""
    """Of its SKILL.md, unless there is a problem."""
    problem: str = ""


@dataclass(frozen=True)
class SkillFile:
    path: str
    """From the skill's folder, with forward slashes."""
    base64: str
    executable: bool = False


@dataclass(frozen=True)
class Bundle:
    name: str
    files: tuple[SkillFile, ...]


@dataclass(frozen=True)
class SkillFolder:
    """Where the task's tools find a skill's files."""

    path: str
    files: tuple[str, ...]
    left_out: tuple[str, ...] = ()
