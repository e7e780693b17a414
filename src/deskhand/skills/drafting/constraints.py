"""What a constraint becomes. A phrase has to account for the whole of it, or it is not enforced."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

from deskhand.core.rules import literal
from deskhand.skills.drafting import phrases
from deskhand.skills.drafting.clauses import clauses
from deskhand.skills.drafting.draft import Constraint, Hold, ShownValue, SkillDraft
from deskhand.skills.drafting.holds import downloads, imposed, stands, within

MOST_CONSTRAINTS = 100


def heard(draft: SkillDraft, said: str, today: date, *, among_orders: bool = False) -> SkillDraft:
    """In a task's messages most sentences say what to do, and are no constraints."""
    for clause in clauses(said)[: MOST_CONSTRAINTS - len(draft.constraints)]:
        holds = []
        for hold in _holds(draft, " ".join(clause.split())):
            if stands(changed := imposed(draft, hold, today), hold):
                draft = changed
                holds.append(hold)
        if holds or not among_orders or phrases.CUE.search(clause):
            draft = replace(draft, constraints=(*draft.constraints, Constraint(clause[:1000], tuple(holds))))
    return draft


def _holds(draft: SkillDraft, clause: str) -> Sequence[Hold]:
    if len(clause) > 200:
        return []
    plain = (
        (phrases.THIS_SITE, Hold("sites", draft.sites)),
        (phrases.THIS_PROGRAM, Hold("programs", draft.programs)),
        (phrases.DATED, Hold("dated")),
        (phrases.NO_OVERWRITE, Hold("no_overwrite")),
        (phrases.NO_FILES, Hold("paths")),
        (phrases.NOT_TWICE, Hold("second_run", ("skip",))),
        (phrases.GO_ON, Hold("on_surprise", ("skip",))),
    )
    found = [hold for rule, hold in plain if rule.fullmatch(clause)]
    readers = (_folders, _endings, _surprises, _limits, _choices)
    return found or next(filter(None, ([*read(draft, clause)] for read in readers)), [])


def _folders(draft: SkillDraft, clause: str) -> Iterator[Hold]:
    written = [each for each in draft.outputs if each not in downloads(draft)]
    if phrases.THIS_FOLDER.fullmatch(clause):
        seen = [posixpath.dirname(each) for each in (*draft.inputs, *draft.outputs, *draft.paths)]
        folders = [each.removesuffix("/**").strip(".") for each in seen] or [""]
        patterns = tuple(dict.fromkeys(f"{each}/**" if each else "**" for each in folders))
    elif named := phrases.A_FOLDER.fullmatch(clause):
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
    if found := phrases.ENDING.fullmatch(clause):
        ending = f".{(found[1] or found[2]).lower()}"
        sides = (Hold("paths", draft.paths), draft.outputs), (Hold("reads", draft.reads), draft.inputs)
        for hold, files in sides:
            if files and all(each.endswith(ending) for each in files):
                yield replace(hold, values=tuple(re.sub(r"\*\*$", f"**/*{ending}", p) for p in hold.values))


def _surprises(draft: SkillDraft, clause: str) -> Iterator[Hold]:
    trouble, skips = phrases.TROUBLE.search(clause), phrases.SKIP.search(clause)
    if not trouble or not (deed := skips or phrases.STOP.search(clause)):
        return
    rest = clause.replace(trouble[0], " ").replace(deed[0], " ")
    if phrases.ABOUT_ANY_ITEM.fullmatch(rest):
        yield from [Hold("no_overwrite")] * bool(trouble["exists"])
        yield Hold("on_surprise", ("skip" if skips else "stop",))


def _limits(draft: SkillDraft, clause: str) -> Iterator[Hold]:
    numbers = [each for each in draft.values if each.kind == "number"]
    for rule, form in phrases.LIMITS:
        if found := re.search(rule, clause, re.IGNORECASE):
            ends = [Decimal(each.replace(",", "")) for each in found.groups() if each]
            span = form.format(*ends, below=ends[0] - Decimal("0.01"), above=ends[0] + Decimal("0.01"))
            rest = f"{clause[: found.start()]} {clause[found.end() :]}"
            for value in numbers:
                named = f"(?:{re.escape(value.meaning or value.name)}s?){'?' * (len(numbers) == 1)}"
                if re.fullmatch(f"(?i){phrases.AROUND_A_LIMIT}{named}{phrases.AROUND_A_LIMIT}", rest):
                    yield Hold("allowed", (span,), value.text)
            return


def _choices(draft: SkillDraft, clause: str) -> Iterator[Hold]:
    if found := phrases.AFFIX.fullmatch(clause):
        affix, at_end = found["affix"] or found["zh"], (found["side"] or found["zh_side"]) in ("end", "结尾")
        fitting = [v for v in draft.values if (v.text.endswith if at_end else v.text.startswith)(affix)]
        yield from _on_the_first(fitting, (f"*{affix}" if at_end else f"{affix}*",))
    elif found := phrases.CHOICES.fullmatch(clause):
        fields = "|".join(re.escape(each.meaning) for each in draft.values if each.meaning)
        listed = re.sub(f"(?i) (?:{fields})s?$", "", found[1] or found[2])  # "only Yearly or Family plans"
        parts = re.split(r",? (?:or|and) |, |、|或者?|和", listed)
        choices = tuple(filter(None, (each.strip(' "“”') for each in parts)))
        yield from _on_the_first([each for each in draft.values if each.text in choices], choices)


def _on_the_first(values: Sequence[ShownValue], allowed: tuple[str, ...]) -> Iterator[Hold]:
    return (Hold("allowed", allowed, value.text) for value in values[:1])
