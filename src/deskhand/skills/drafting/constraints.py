"""Reading constraints in English and Chinese. A rule has to account for the whole of one, or it is not used."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

from deskhand.core.rules import literal
from deskhand.skills.drafting.clauses import clauses
from deskhand.skills.drafting.draft import Constraint, Hold, ShownValue, SkillDraft
from deskhand.skills.drafting.holds import downloads, imposed, stands, within

MOST_CONSTRAINTS = 100


def _rule(*forms: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?:{form})" for form in forms), re.IGNORECASE)


_SMALL = (
    r"(?:(?:only|just|always|ever|it|them|all|every\w*|the|files?|results?|work|use|touch|stay|keep|change|look"
    r"|save|write|put|store|download|read|open|take|in|into|inside|within|under|from|to|on|with|for) )*"
)
_THIS = r"(?:this|that|current|same)"
_NEVER = r"(?:never|do not|don['’]?t|must not|no)"
_ZH_ONLY = r"(?:文件|结果)?(?:都|只|仅|限于?|能|可以|允许|处理|操作|使用|用|动|改|修改|保存|存|放|写|下载|读取?|从|在|到|入|于)+"
_ZH_THIS = r"(?:这个|这一个|此|当前|该|本|同一个?)"
_ZH_REST = r"(?:里面?|内|中|下)?(?:的文件|操作|处理|工作|保存|读取|进行)?"
_NAME = r"[\"“]?([\w~/][\w ./-]*?)/?[\"”]?"
_OUTSIDE = rf"(?:nothing|{_NEVER}(?: \w+){{0,2}}) outside (?:of )?(?:the )?"

_THIS_FOLDER = _rule(
    rf"(?:{_SMALL}|{_OUTSIDE}){_THIS} (?:folder|directory)(?: only)?",
    rf"{_ZH_ONLY}{_ZH_THIS}(?:文件夹|目录){_ZH_REST}",
)
_A_FOLDER = _rule(
    rf"(?:{_SMALL}|{_OUTSIDE})(?:(?:folder|directory) {_NAME}|([\w~/][\w./-]*|\"[^\"]+\") (?:folder|directory)"
    r"|([\w~.-]*/[\w./-]*))(?: only)?",
    rf"{_ZH_ONLY} ?{_NAME} ?(?:文件夹|目录){_ZH_REST}",
)
_THIS_SITE = _rule(rf"{_SMALL}{_THIS} (?:web ?)?site(?: only)?", rf"{_ZH_ONLY}{_ZH_THIS}(?:网站|站点){_ZH_REST}")
_THIS_PROGRAM = _rule(
    rf"{_SMALL}{_THIS} (?:program|app\w*)(?: only)?", rf"{_ZH_ONLY}{_ZH_THIS}(?:程序|软件|应用){_ZH_REST}"
)
_ENDING = _rule(
    rf"only {_SMALL}\*?\.?([a-z]\w{{1,3}}?)(?:s| files?)?", rf"{_ZH_ONLY} ?\.?([a-z]\w{{1,3}}) ?(?:格式的?)?文件"
)
_DATED = _rule(
    r"(?:name|call|label|prefix)d?(?: (?:them|it|each|the|files?|one))* (?:by|with|after)(?: the| today['’]?s)? "
    r"(?:date|day)",
    r"(?:put|use|include|add|with) (?:the |today['’]?s )?date (?:in|into|as|to|for) (?:the |each )?(?:file ?)?names?",
    r"(?:文件名?)?(?:都)?(?:按照?|以|用)(?:当天|今天)?的?日期来?(?:命名|起名|取名)(?:文件)?|文件名里?(?:要)?(?:带上?|加上?|用)日期",
)
_NO_OVERWRITE = _rule(
    rf"{_NEVER} (?:overwrit\w+|replac\w+)(?: (?:an?|any\w*|existing|old|the|files?|them|what is there))*",
    r"(?:不要|不能|不得|别|不)(?:覆盖|替换)(?:任何|已有|已存在|现有|同名|原有?|旧|的|文件)*",
)
_NO_FILES = _rule(rf"{_NEVER} (?:change|touch|write|modify)(?: any)? files?", r"(?:不要|不能|别|不)(?:修?改|动)(?:任何)?文件")
_NOT_TWICE = _rule(
    rf"{_NEVER}(?: \w+){{1,3}} twice|skip (?:\w+ ){{0,3}}already done|no duplicates|{_NEVER} repeat(?: \w+)?",
    r"(?:不要|别|不)重复(?:处理|做)?|跳过已经?(?:处理|做)过?的",
)
_TROUBLE = _rule(
    r"\b(?:fail\w*|wrong|errors?|problems?|surprises?|unexpected|missing|not found|(?:not|n['’]t) (?:there|work|match))",
    r"(?P<exists>\bexists?\b|已经?存在|重名|同名)|出错|失败|错误|问题|意外|异常|找不到|不存在",
)
_SKIP = _rule(rf"(?<!not )(?<!n['’]t )(?<!never )\b(?:skip|carry on|go on|continue)\b|{_NEVER} stop", "(?<![不别要])(?:跳过|继续)")
_STOP = _rule(r"\b(?:stop|abort|halt)\b", "停|中止|终止")
_GO_ON = _rule(r"(?:carry on|go on|continue|report (?:it|them))(?: (?:with the \w+|at the end))?", "继续下一[个项条]|最后(?:汇报|报告|告诉我)")
_N = r"[$€£¥]?([0-9][0-9,]*(?:\.[0-9]+)?)"
_LIMITS = (
    (rf"between {_N} and {_N}|from {_N} to {_N}|在? ?{_N} ?(?:到|至|-|~) ?{_N} ?元?(?:之间)?", "{0}..{1}"),
    (rf"(?:at most|up to|(?:no|not|never) (?:more than|over|above)) {_N}|(?:不超过|不大于|不能超过|最多) ?{_N}", "..{0}"),
    (rf"(?:at least|(?:no|not|never) (?:less than|under|below)) {_N}|(?:不少于|不低于|不小于|至少) ?{_N}", "{0}.."),
    (rf"(?:under|below|less than) {_N}|(?:小于|低于|少于) ?{_N}", "..{below}"),
    (rf"(?:over|above|more than) {_N}|(?:大于|高于) ?{_N}", "{above}.."),
)
_AROUND_A_LIMIT = r"(?:only|the|an?|is|are|must|has to|should|be|of|with|只|仅|处理|必须|要|应|的|元| )*"
_AFFIX = _rule(
    r"(?:only (?:\w+ )?|\w+ must )(?:that |which )?(?P<side>start|begin|end)\w* (?:with|in) [\"“]?(?P<affix>\S+?)[\"”]?",
    r"(?:只|仅)(?:处理|限)?以? ?[\"“]?(?P<zh>\S+?)[\"”]? ?(?P<zh_side>开头|结尾)的?\w{0,4}",
)
_CHOICES = _rule(
    r"(?:only (?:for )?|(?:the )?\w+ (?:must be|has to be|is only) (?:one of )?)(.+)",
    r"\w{0,6}?(?:只能是|只能选|只选|只处理|只允许|只限|仅限) ?(.+)",
)
_CUE = _rule(rf"\b(?:only|always|must|unless|except|{_NEVER})\b", "只|仅|不要|不能|不得|别|必须|务必")


def heard(draft: SkillDraft, said: str, today: date, *, among_orders: bool = False) -> SkillDraft:
    """In a task's messages most sentences say what to do, and are no constraints."""
    for clause in clauses(said)[: MOST_CONSTRAINTS - len(draft.constraints)]:
        holds = []
        for hold in _holds(draft, " ".join(clause.split())):
            if stands(changed := imposed(draft, hold, today), hold):
                draft = changed
                holds.append(hold)
        if holds or not among_orders or _CUE.search(clause):
            draft = replace(draft, constraints=(*draft.constraints, Constraint(clause[:1000], tuple(holds))))
    return draft


def _holds(draft: SkillDraft, clause: str) -> Sequence[Hold]:
    if len(clause) > 200:
        return []
    plain = (
        (_THIS_SITE, Hold("sites", draft.sites)),
        (_THIS_PROGRAM, Hold("programs", draft.programs)),
        (_DATED, Hold("dated")),
        (_NO_OVERWRITE, Hold("no_overwrite")),
        (_NO_FILES, Hold("paths")),
        (_NOT_TWICE, Hold("second_run", ("skip",))),
        (_GO_ON, Hold("on_surprise", ("skip",))),
    )
    found = [hold for rule, hold in plain if rule.fullmatch(clause)]
    readers = (_folders, _endings, _surprises, _limits, _choices)
    return found or next(filter(None, ([*read(draft, clause)] for read in readers)), [])


def _folders(draft: SkillDraft, clause: str) -> Iterator[Hold]:
    written = [each for each in draft.outputs if each not in downloads(draft)]
    if _THIS_FOLDER.fullmatch(clause):
        seen = [posixpath.dirname(each) for each in (*draft.inputs, *draft.outputs, *draft.paths)]
        folders = [each.removesuffix("/**").strip(".") for each in seen] or [""]
        patterns = tuple(dict.fromkeys(f"{each}/**" if each else "**" for each in folders))
    elif named := _A_FOLDER.fullmatch(clause):
        name = next(filter(None, named.groups())).strip('"').rstrip("/")
        known = (re.match(rf"(?i)(?:.*/)?{re.escape(name)}(?=/)", each) for each in (*written, *draft.inputs))
        patterns = (f"{literal(next((each[0] for each in known if each), name))}/**",)
    else:
        return
    writes = re.search(r"(?i)\b(?:save|write|put|store|download|change)\b|保存|存到|放|写|下载|改", clause)
    reads = re.search(r"(?i)\b(?:read|from|look|open|take)\b|读|从", clause)
    # One that the demonstration itself broke would only make every run fail.
    if (writes or not reads) and all(within(each, patterns) for each in written):
        yield Hold("paths", patterns)
    if (reads or not writes) and all(within(each, patterns) for each in draft.inputs):
        yield Hold("reads", patterns)


def _endings(draft: SkillDraft, clause: str) -> Iterator[Hold]:
    if found := _ENDING.fullmatch(clause):
        ending = f".{(found[1] or found[2]).lower()}"
        sides = (Hold("paths", draft.paths), draft.outputs), (Hold("reads", draft.reads), draft.inputs)
        for hold, files in sides:
            if files and all(each.endswith(ending) for each in files):
                yield replace(hold, values=tuple(re.sub(r"\*\*$", f"**/*{ending}", p) for p in hold.values))


def _surprises(draft: SkillDraft, clause: str) -> Iterator[Hold]:
    if (trouble := _TROUBLE.search(clause)) and ((skips := _SKIP.search(clause)) or _STOP.search(clause)):
        yield from [Hold("no_overwrite")] * bool(trouble["exists"])
        yield Hold("on_surprise", ("skip" if skips else "stop",))


def _limits(draft: SkillDraft, clause: str) -> Iterator[Hold]:
    numbers = [each for each in draft.values if each.kind == "number"]
    for rule, form in _LIMITS:
        if found := re.search(rule, clause, re.IGNORECASE):
            ends = [Decimal(each.replace(",", "")) for each in found.groups() if each]
            span = form.format(*ends, below=ends[0] - Decimal("0.01"), above=ends[0] + Decimal("0.01"))
            rest = f"{clause[: found.start()]} {clause[found.end() :]}"
            for value in numbers:
                named = f"(?:{re.escape(value.meaning or value.name)}s?){'?' * (len(numbers) == 1)}"
                if re.fullmatch(f"(?i){_AROUND_A_LIMIT}{named}{_AROUND_A_LIMIT}", rest):
                    yield Hold("allowed", (span,), value.text)
            return


def _choices(draft: SkillDraft, clause: str) -> Iterator[Hold]:
    if found := _AFFIX.fullmatch(clause):
        affix, at_end = found["affix"] or found["zh"], (found["side"] or found["zh_side"]) in ("end", "结尾")
        fitting = [v for v in draft.values if (v.text.endswith if at_end else v.text.startswith)(affix)]
        yield from _on_the_first(fitting, (f"*{affix}" if at_end else f"{affix}*",))
    elif found := _CHOICES.fullmatch(clause):
        parts = re.split(r",? (?:or|and) |, |、|或者?|和", found[1] or found[2])
        choices = tuple(filter(None, (each.strip(' "“”') for each in parts)))
        yield from _on_the_first([each for each in draft.values if each.text in choices], choices)


def _on_the_first(values: Sequence[ShownValue], allowed: tuple[str, ...]) -> Iterator[Hold]:
    return (Hold("allowed", allowed, value.text) for value in values[:1])
