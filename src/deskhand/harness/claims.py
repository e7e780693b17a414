"""Checking the files that a final reply names as made."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from urllib.parse import unquote

from deskhand.computers.computer import Computer
from deskhand.core.files import Deliverable
from deskhand.core.task import Task

_MOST = 50
_LONGEST_NAME = 120
_EXTENSION = re.compile(
    r"(?<=[\w)）\]】])\.(?:[ct]sv|txt|md|json|xml|ya?ml|toml|ini|log|html?|css|[jt]s|py|sh|sql|xls[xmb]?|docx?"
    r"|pptx?|od[tsp]|rtf|pdf|png|jpe?g|gif|svg|webp|zip|gz|ics|eml|geojson)(?![A-Za-z0-9_]|\.[A-Za-z])",
    re.IGNORECASE,
)
_VERBS = (
    "saved|created|wrote|written|generated|exported|produced|made|stored|updated"
    "|fixed|corrected|edited|replaced"
)
_CHINESE_VERBS = "保存|生成|创建|写入|写好|导出|输出|存为|存到|更新|修改|修正|改好"
_MADE = re.compile(rf"\b(?:{_VERBS}|is ready|(?:is|are) now in)\b|{_CHINESE_VERBS}", re.IGNORECASE)
_DONE_JUST_NOW = re.compile(
    rf"(?:^|\b(?:I(?:['’]ve| have)?|ha(?:s|ve)(?: now)? been) )(?:\w+ )?(?:{_VERBS})\b"
    rf"|已.{{0,12}}(?:{_CHINESE_VERBS})",
    re.IGNORECASE,
)
_NOT_A_CLAIM = re.compile(
    r"\b(?:not|no|never|nothing|unable|failed|cannot|will|would|could|should|if|once|be|deleted|removed)\b"
    r"|n['’]t\b|[?？]\s*$|没有|没能|未能|尚未|未(?=保存|生成|创建|修改)|无法|不能|失败|如果|将会|删除",
    re.IGNORECASE,
)
_SENTENCES = re.compile(r"(?<=[.!?;])\s+|(?<=[。！？；])|\n")
_AS_A_SOURCE = re.compile(r"(?:\b(?:from|of|using|on|with|like)|根据|基于|从)[\s`\"'*“]*$", re.IGNORECASE)
_NAME_START = re.compile(r"[^\s`\"'*“”‘’「」《》<>|,，、:：\[]*$")
_CHINESE_LEAD = re.compile(rf"^.*(?:{_CHINESE_VERBS}|在)[到为至在成了]?")


@dataclass(frozen=True)
class Claim:
    name: str
    spellings: tuple[str, ...]
    """Where a name starts is unclear in Chinese, or when it has spaces. Longest first."""
    firm: bool
    """Said to have been done just now, so a file that merely exists does not bear it out."""


async def check_claims(task: Task, computer: Computer) -> list[Deliverable]:
    """The findings on each file that the reply names as made, and on each deliverable not yet verified."""
    standing = (step for step in task.steps if task.outcome(step) != "undone")
    changed = frozenset(file.path for step in standing for file in step.files)
    found: dict[str, Deliverable] = {}
    for file in task.deliverables.values():
        if not file.verified and file.path in changed:
            found[file.path] = await computer.find_claimed((file.path,), changed) or file
    for _, claim in zip(range(_MOST), claims_in(task.reply), strict=False):
        finding = await computer.find_claimed(claim.spellings, changed)
        if finding is None and (claim.firm or task.setup.mode == "agent"):
            finding = Deliverable(claim.name, None, False, "there is no such file")
        elif finding is None or not (finding.path in changed or (claim.firm and not changed)):
            continue
        if not task.deliverables.get(finding.path, replace(finding, verified=False)).verified:
            found[finding.path] = finding
    return list(found.values())


def claims_in(reply: str) -> Iterator[Claim]:
    lead = ""
    for sentence in _SENTENCES.split(re.sub(r"```.*?```|\bhttps?://\S+", "", reply, flags=re.DOTALL)):
        listed = re.match(r"\s*(?:[-*•]|\d+[.、)])", sentence)
        said = f"{lead} {sentence}" if listed else sentence
        if sentence.strip() and not listed:
            lead = sentence if sentence.rstrip("* ").endswith((":", "：")) else ""
        if _MADE.search(said) and not _NOT_A_CLAIM.search(said):
            yield from _names(sentence, firm=bool(_DONE_JUST_NOW.search(said)))


def _names(sentence: str, *, firm: bool) -> Iterator[Claim]:
    for extension in _EXTENSION.finditer(sentence):
        before = unquote(sentence[max(extension.start() - _LONGEST_NAME, 0) : extension.start()])
        word = _NAME_START.findall(before)[0].rpartition("](")[2].lstrip("(（")
        name = (_CHINESE_LEAD.sub("", word) or word) + extension[0]
        if _AS_A_SOURCE.search(before[: len(before) - len(word)]) or re.fullmatch(r"[A-Z]\w+\.js", name):
            continue
        starts = (
            n
            for n in range(len(before))
            if n == 0 or not re.fullmatch(r"[\w/.-]{2}", before[n - 1 : n + 1], re.ASCII)
        )
        yield Claim(name, tuple(before[n:] + extension[0] for n in starts), firm)
