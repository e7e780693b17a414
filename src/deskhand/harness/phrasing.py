"""What a reply, in English or Chinese, says of each file that it names."""

import re
from collections.abc import Iterator
from enum import IntEnum

from deskhand.harness.mentions import Mention, mentions_in, prose


class Claim(IntEnum):
    NONE = 0
    THERE = 1
    """The file exists, whoever made it."""
    MADE = 2
    """The task wrote it."""


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_WRITES = "saved|created|wrote|written|generated|exported|produced|made|stored|built|prepared|drafted|put"
_EDITS = "updated|fixed|corrected|edited|replaced|changed|modified|rewrote|rewritten|revised"
_SENDS = "added|appended|renamed|moved|copied|converted|merged|combined|compiled|translated|split"
_WRITES_ZH = "保存|生成|创建|新建|写入|写好|写到|导出|输出|另存|存为|存到|存入|制作|做好"
_EDITS_ZH = "更新|修改|修正|更正|改正|改好|修复|替换|改为|改成"
_SENDS_ZH = "(?:重命名|改名|移动|复制|转换|转|合并|整理|汇总|添加|追加|翻译|放)[为成到至在]"

_PREPOSITION = "from|of|using|on|with|like|for|than|against|by|in|to|into|as|at|and|that|which|after|beside"
_ADJECTIVES = rf"(?:(?!(?:{_PREPOSITION}|no|\w+ing)\b)[\w'’-]+,? ){{0,4}}[\s:(']*$"
_VERB = _pattern(
    rf"(?<!the )(?<!an )(?<!your )\b(?:(?P<writes>{_WRITES})|(?P<edits>{_EDITS})|{_SENDS})\b(?! up\b| sure)"
)
_OBJECT = _pattern(rf":?\s*{_ADJECTIVES}")
_DESTINATION = _pattern(
    r"\b(?:(?<!link )(?<!next )(?<!ing )to(?! (?!an? |the |your |file |new )(?-i:[a-z]))"
    rf"|as|into|called|named|here)\b:? ?{_ADJECTIVES}|:\s*$"
)
_PLACE = _pattern(rf"\b(?:in|at|under|line \d+ of):? {_ADJECTIVES}")
_SOURCE = _pattern(r"\b(?:from|of|for|using|based on|according|compared|next to)\b|根据|基于|依据|参考|从")
_NEW_CLAUSE = _pattern(r"[,，]|\b(?:but|and|so|because|then)\b|但")
_NEW_SUBJECT = _pattern(r"\b(?:but|so|because|while|left|kept|read|checked|deleted|removed)\b")
_HEDGE = _pattern(
    r"\b(?:not|no|never|nothing|none|neither|cannot|will|would|could|should|be|gets?)\b|n['’]t\b"
    r"|没|未|无法|不能|不会|将会|将被|[将会]$|我[将会]|将要|可以|需要|请|是否|建议|计划|准备|打算|接下来"
)
_SUPPOSING = _pattern(
    r"\W*(?:(?:if|once|when(?:ever)?|unless|would|shall|should|do you|each time|running)\b"
    r"|如果|一旦|若|要不要)"
)
_HISTORY = _pattern(
    r"\b(?:last|originally|previously|ago|yesterday|by (?!region|month)(?-i:[A-Z])\w+|in (?:19|20)\d\d)\b"
    r"|上次|最后一次|最近|最初|由|[建改新成]于|年前"
)
_OWN_DOING = _pattern(
    r"(?:^\W*|[,:—] |\b(?:I|we|and|then|ha(?:s|ve)(?: \w+)? been|(?:is|are) now)(?:['’]ve| have)? )"
    r"(?:(?:\w+ly|also|just|now|then) )*$|^\W*(?:files?|results?|output|report) $"
)
_PASSIVE = _pattern(
    rf"\s*(?:file |\([^()]*\) )?(?:(ha(?:s|ve)(?: now)? been |(?:is|are) now |[—–] |)|was |were |is |are )"
    rf"(?:\w+ly )?(?:{_WRITES}|{_EDITS}|ready)\b(?! on\b)"
    rf"|\s*now (?:has|holds|contains|reads|says)\b|,? (and )(?:{_EDITS}) (?:it|them)\b"
)
_POINTER = _pattern(
    r"\b(?:(?:is|are)(?: now| ready| available)? (?:in|at)|find [\w ]* (?:in|at)|here(?: is|['’]s)"
    rf"|ready|download|delivered):? {_ADJECTIVES}"
    r"|(?:outputs?|results?|deliverables?)(?: files?)?:\s*$|(?:结果|详|请)(?:[见在]|查看)\W*$"
)
_ONWARD = _pattern(r"\s*(?:to|as|into|called|named|→|->)\s*")
_AND = _pattern(r"\s*(?:[(（][^()（）]*[)）])?[\s,，、]*(?:and|&|和|与|以?及)?\s*")
_HEADING = _pattern(r"\b(?:outputs?|deliverables?|(?:new|changed) files)\b|交付|产出")

_VERB_ZH = _pattern(rf"(?P<writes>{_WRITES_ZH}|{_SENDS_ZH})|{_EDITS_ZH}")
_OBJECT_ZH = _pattern(r"[^，,]*(?:[，,]\s*(?:文件名|路径|位于)[^，,]*)?$")
_SOURCE_ZH = _pattern(r"根据|基于|依据|参考|来自|来源|读取|原|从|删除")
_DONE_ZH = _pattern(rf"已|(?:{_WRITES_ZH}|{_EDITS_ZH})[了完成]")
_PASSIVE_ZH = _pattern(rf"[^，,]{{0,30}}?(?:{_WRITES_ZH}|{_EDITS_ZH})(?![的于时日])(?!.*失败)")

_SENTENCES = re.compile(r"(?<=[.!?;])(?<!\d\.)\s+|(?<=\d\.)\s+(?=[A-Z][a-z]* )|(?<=[。！？；])")
_BULLET = re.compile(r"\s*(?:[-*•|]|\d+[.、)])\s*")
_STATUS = _pattern(r"\b(?:not|unchanged|untouched|source|input|original|deleted|failed)\b|未|原|失败")
_LABEL = _pattern(r"(?:.{0,30}[:：|])?\W*")
_LONGEST_LEAD = 200


def claims_in(reply: str) -> Iterator[tuple[Mention, Claim]]:
    lead = Claim.NONE
    for line in filter(str.strip, prose(reply).splitlines()):
        bullet = _BULLET.match(line)
        sentences = _SENTENCES.split(line[bullet.end() if bullet else 0 :].strip())
        for n, sentence in enumerate(sentences):
            claims = _claims(sentence, lead if bullet and n == 0 else Claim.NONE)
            yield from ((mention, claim) for mention, claim in claims if claim)
        if not bullet:
            lead = _lead(sentences[-1])


def _lead(sentence: str) -> Claim:
    """What a heading, or a sentence that ends in a colon, says of the files listed under it."""
    if len(sentence) > _LONGEST_LEAD or not (sentence.endswith((":", "：")) or sentence.startswith("#")):
        return Claim.NONE
    if _HEDGE.search(sentence) or _SUPPOSING.match(sentence) or _HISTORY.search(sentence):
        return Claim.NONE
    if _VERB.search(sentence) or _VERB_ZH.search(sentence):
        return Claim.THERE if _SOURCE.search(sentence) or mentions_in(sentence) else Claim.MADE
    return Claim.THERE if _HEADING.search(sentence) else Claim.NONE


def _claims(sentence: str, lead: Claim) -> Iterator[tuple[Mention, Claim]]:
    if _SUPPOSING.match(sentence) or not (mentions := mentions_in(sentence)):
        return
    claims = _each_claim(mentions, done=bool(_DONE_ZH.search(sentence)))
    first = mentions[0]
    if _LABEL.fullmatch(first.before) and not _STATUS.search(first.before + first.after):
        renamed = len(mentions) > 1 and _ONWARD.fullmatch(first.after)
        claims[1 if renamed else 0] = max(claims[1 if renamed else 0], _listed(first, lead))
    asking = sentence.endswith(("?", "？"))
    for mention, claim in zip(mentions, claims, strict=True):
        yield mention, Claim.NONE if asking and claim < Claim.MADE else claim


def _listed(mention: Mention, lead: Claim) -> Claim:
    return Claim.NONE if _SOURCE.search(mention.before) else lead


def _each_claim(mentions: list[Mention], *, done: bool) -> list[Claim]:
    """A file that was edited or named and then saved under another name is a source, and is not claimed."""
    claims: list[Claim] = []
    sources: list[int] = []
    carried = Claim.NONE
    for n, mention in enumerate(mentions):
        if n and _AND.fullmatch(mention.before):
            claim = claims[-1] if not _STATUS.search(mention.after[:30]) else Claim.NONE
            sources += [n] if n - 1 in sources[-1:] else []
        elif n and carried and _ONWARD.fullmatch(mention.before):
            claim, claims[-1] = carried, Claim.NONE
        else:
            claim, carried = max(_english(mention), _chinese(mention, done=done)), _doing(mention.before)
            if claim and _is_destination(mention.before):
                for source in sources:
                    claims[source] = Claim.NONE
                sources = []
            elif not _writes(mention.before):
                sources.append(n)
        claims.append(claim)
    return claims


def _last(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    return next(reversed(list(pattern.finditer(text))), None)


def _clause(text: str) -> str:
    return _NEW_CLAUSE.split(text)[-1]


def _writes(before: str) -> bool:
    return any(verb and verb["writes"] for verb in (_last(_VERB, before), _last(_VERB_ZH, before)))


def _is_destination(before: str) -> bool:
    return _writes(before) and bool(_DESTINATION.search(before) or _VERB_ZH.search(before))


def _doing(before: str) -> Claim:
    """How firmly the last verb says that something was done."""
    if not (verb := _last(_VERB, before)):
        return Claim.NONE
    subject = before[: verb.start()]
    if _HEDGE.search(_clause(subject)) or _HISTORY.search(_clause(subject)):
        return Claim.NONE
    return Claim.MADE if _OWN_DOING.search(subject) else Claim.THERE


def _english(mention: Mention) -> Claim:
    by_verb = _after_a_verb(mention.before)
    return _without_a_verb_before(mention) if by_verb is None else by_verb


def _after_a_verb(before: str) -> Claim | None:
    """None if the last verb is not about this file."""
    if not (verb := _last(_VERB, before)) or _NEW_SUBJECT.search(rest := before[verb.end() :]):
        return None
    if rest.startswith((" no ", " nothing ")):
        return Claim.NONE
    if _DESTINATION.search(rest) or (verb.lastgroup and _OBJECT.match(rest)):
        return _doing(before)
    if verb.lastgroup and _PLACE.search(rest):
        # "A summary of the data in" names a source, and "the totals of each region in" the result.
        return min(_doing(before), Claim.THERE if verb["writes"] and _SOURCE.search(rest) else Claim.MADE)
    return None


def _without_a_verb_before(mention: Mention) -> Claim:
    clause, after = _clause(mention.before), mention.after
    if _HEDGE.search(clause.replace("will find", "")):
        return Claim.NONE
    if (passive := _PASSIVE.match(after)) and not (_HISTORY.search(after) or _SOURCE.search(clause)):
        return Claim.MADE if passive.lastindex and "ready" not in passive[0] else Claim.THERE
    return Claim.THERE if _POINTER.search(mention.before) else Claim.NONE


def _chinese(mention: Mention, *, done: bool) -> Claim:
    before, after = mention.before, mention.after
    if (verb := _last(_VERB_ZH, before)) and _OBJECT_ZH.match(rest := before[verb.end() :]):
        words = _clause(before[: verb.start()])
        if _SOURCE_ZH.search(rest) or "失败" in rest + _NEW_CLAUSE.split(after)[0]:
            return Claim.NONE
    elif (passive := _PASSIVE_ZH.match(after)) and not _SOURCE_ZH.search(_clause(before)):
        words = _clause(before) + passive[0]
        if re.search(_WRITES_ZH, passive[0]) and re.search("[中里的]", passive[0]):
            return Claim.NONE
    else:
        return Claim.NONE
    if _HEDGE.search(words) or _HISTORY.search(words) or not (done or words.strip()):
        return Claim.NONE
    return Claim.MADE if done else Claim.THERE
