"""Putting a constraint into force in a draft, and telling whether it still is after the user's changes."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import assert_never

from deskhand.core.procedures import FileNeed
from deskhand.core.rules import matches_path
from deskhand.skills.drafting.dates import dates_in
from deskhand.skills.drafting.draft import Hold, ShownValue, SkillDraft
from deskhand.skills.drafting.replacing import mapped, names, pattern_of, stands_in
from deskhand.skills.drafting.values import free_name

_SPAN = re.compile(r"(-?[0-9]+(?:\.[0-9]+)?)?\.\.(-?[0-9]+(?:\.[0-9]+)?)?")


def within(path: str, patterns: Sequence[str]) -> bool:
    """A pattern is within others if, read as a path, it matches one."""

    def whole(text: str) -> str:
        anywhere = "**" if text.startswith("*.") else ""
        return posixpath.normpath(text if text.startswith(("/", "~")) else f"/workspace/{anywhere}/{text}")

    deep = whole(path).replace("**", "a/b/c")
    return matches_path(tuple(map(whole, patterns)), deep, ignore_case=False)


def imposed(draft: SkillDraft, hold: Hold, today: date) -> SkillDraft:
    match hold.kind:
        case "paths":
            draft = _downloading_into(draft, hold.values)
            return replace(draft, paths=_narrowed(draft.paths, hold.values))
        case "reads":
            return replace(draft, reads=_narrowed(draft.reads, hold.values))
        case "sites" | "programs":
            return draft
        case "allowed":
            values = (_allowing(each, hold.values) if each.text == hold.on else each for each in draft.values)
            return replace(draft, values=tuple(values))
        case "dated":
            return _dated(draft, today)
        case "no_overwrite":
            fresh = (FileNeed(path, "not exist") for path in draft.outputs)
            return replace(draft, needs=tuple(dict.fromkeys((*draft.needs, *fresh))))
        case "on_surprise":
            return replace(draft, on_surprise="skip" if hold.values == ("skip",) else "stop")
        case "second_run":
            return replace(draft, second_run="skip")
        case _:
            assert_never(hold.kind)


def stands(draft: SkillDraft, hold: Hold) -> bool:
    match hold.kind:
        case "paths" | "reads":
            return all(within(each, hold.values) for each in getattr(draft, hold.kind))
        case "sites" | "programs":
            return {*getattr(draft, hold.kind)} <= {*hold.values}
        case "allowed":
            return any(each.text == hold.on and _keeps_to(each, hold.values) for each in draft.values)
        case "dated":
            days = [each.text for each in draft.values if each.varies and each.kind == "date"]
            return bool(draft.outputs) and all(any(day in path for day in days) for path in draft.outputs)
        case "no_overwrite":
            fresh = all(FileNeed(path, "not exist") in draft.needs for path in draft.outputs)
            return not draft.paths or (bool(draft.outputs) and fresh and not draft.overwrites)
        case "on_surprise":
            return hold.values == (draft.on_surprise,)
        case "second_run":
            # A date that moves on by itself makes the same row another item tomorrow.
            moving = {each.kind == "date" and bool(each.default) for each in draft.values if each.varies}
            return draft.second_run == "skip" and moving != {True, False}
        case _:
            assert_never(hold.kind)


def _narrowed(patterns: tuple[str, ...], to: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(new for old in patterns for new in ((old,) if within(old, to) else to)))


def _span(allowed: Sequence[str]) -> tuple[str, str] | None:
    found = _SPAN.fullmatch(allowed[0]) if len(allowed) == 1 else None
    return (found[1] or "-inf", found[2] or "inf") if found else None


def _allowing(value: ShownValue, allowed: tuple[str, ...]) -> ShownValue:
    if (old := _span(value.allowed)) and (new := _span(allowed)):
        both = f"{max(old[0], new[0], key=float)}..{min(old[1], new[1], key=float)}"
        allowed = (re.sub("-?inf", "", both),)
    return replace(value, varies=True, allowed=allowed)


def _keeps_to(value: ShownValue, allowed: tuple[str, ...]) -> bool:
    if (own := _span(value.allowed)) and (limit := _span(allowed)):
        return float(limit[0]) <= float(own[0]) and float(own[1]) <= float(limit[1])
    return not value.varies or (bool(value.allowed) and {*value.allowed} <= {*allowed})


def downloads(draft: SkillDraft) -> list[str]:
    steps = (step.arguments for step in draft.steps if step.arguments.get("action") == "download")
    return [each["text"] for each in steps if each.get("text") in draft.outputs]


def _downloading_into(draft: SkillDraft, patterns: Sequence[str]) -> SkillDraft:
    """A person who shows a download cannot choose its folder."""
    folder = re.fullmatch(r"([^*?\[]+)/\*\*", patterns[0]) if patterns else None
    for path in downloads(draft):
        if folder and not within(path, patterns):
            draft = _renamed(draft, path, f"{folder[1]}/{posixpath.basename(path)}")
    return draft


def _dated(draft: SkillDraft, today: date) -> SkillDraft:
    for name in map(posixpath.basename, draft.outputs):
        if not dates_in(name):
            draft = _renamed(draft, name, f"{today}-{name}")
    values = list(draft.values)
    for day in dict.fromkeys(day for path in draft.outputs for day in dates_in(posixpath.basename(path))):
        if all(each.text != day for each in values):
            values.append(
                ShownValue(day, free_name("date", values), True, meaning="The date in the file's name")
            )
        values = [
            replace(v, varies=True, kind="date", default="today") if v.text == day else v for v in values
        ]
    return replace(draft, values=tuple(values))


def _renamed(draft: SkillDraft, old: str, new: str) -> SkillDraft:
    def change(text: str, key: str = "path") -> str:
        # A link keeps its own name, whatever its file is saved as.
        if key in ("", "name", "row", "url") or not names(old, text):
            return text
        if key == "text" and not stands_in(old, text) and "/" not in new:
            return posixpath.join(posixpath.dirname(text), posixpath.splitext(new)[0])
        return re.sub(r"(?<![\w-])" + pattern_of(old), lambda _: new, text)

    return replace(
        draft,
        steps=tuple(replace(step, arguments=mapped(step.arguments, change)) for step in draft.steps),
        needs=tuple(replace(n, path=change(n.path)) if isinstance(n, FileNeed) else n for n in draft.needs),
        outputs=tuple(map(change, draft.outputs)),
    )
