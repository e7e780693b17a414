"""Whether an address was given to the model, or is of its own making and so can carry data out.

Only listed sources count. A command can print any address without its call spelling it, and so can a
child task, so looking for the model's words in a result would not be enough.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import unquote_plus

from deskhand.core import events as e
from deskhand.core.effects import Effect, Operate, Read
from deskhand.core.errors import WrongCall
from deskhand.core.task import Step, Task
from deskhand.core.web_addresses import LONGEST, Address

_REST = rf"(?:(?!\]\()[^\s<>\"`，。；、！？（）【】《》“”]){{0,{LONGEST}}}"
_WHOLE = re.compile(rf"https?://{_REST}", re.IGNORECASE)
_BARE = re.compile(rf"(?<![\w@/.-])(?:[\w-]{{1,63}}\.){{1,8}}[A-Za-z]{{2,24}}(?:[/:]{_REST})?", re.ASCII)
_MAY_END_AT = re.compile(r"[)\],;'|]|(?<=[!-~])[^!-~]")
_MOST_ENDS = 8


def is_cited(address: Address, task: Task, records: Iterable[e.Record]) -> bool:
    """The first to name it decides: what the model wrote stays its own, whatever repeats it."""
    written = in_a_question = False
    files_are_the_users = task.origin != "parent"
    for record in records:
        match record.event:
            case e.MessageSent() if task.origin == "parent":
                written |= _spells(record.event.text, address)
            case e.MessageSent(text) | e.Settled(text=text) if record.actor.kind == "user":
                # An answer is recorded together with the model's question.
                if not in_a_question and address in (*_named(text, address), *_bare(text, address)):
                    return True
            case e.ModelReplied(message=message):
                for call in message.calls:
                    spelled = _spells(str(call.arguments), address)
                    written |= spelled
                    in_a_question |= spelled and call.tool == "ask_user"
                    files_are_the_users &= call.tool != "delegate"
            case e.StepStarted(changes=True):
                files_are_the_users = False
            case e.StepEnded(step=n, outcome="done", result=result) if not written:
                if _is_source(task.step(n), address, files_are_the_users) and address in _named(
                    result, address
                ):
                    return True
    return False


def _is_source(step: Step, address: Address, files_are_the_users: bool) -> bool:
    match step.call.tool:
        case "web_fetch":
            return True
        case "web_search":
            # Some results are links to another site's search for the same words.
            query = str(step.call.arguments.get("query")).strip().casefold()
            return query not in unquote_plus(address.target.partition("?")[2]).casefold()
    effects = step.started.effects if step.started else ()
    echoes = address.host in str(step.call.arguments).casefold()
    return files_are_the_users and bool(effects) and all(map(_only_reads, effects)) and not echoes


def _only_reads(effect: Effect) -> bool:
    match effect:
        case Read(place):
            return place.zone != "scratch"
        case Operate(deed=deed):
            return deed == "reads"
    return False


def _spells(text: str, address: Address) -> bool:
    def plain(spelled: str) -> str:
        return unquote_plus(unquote_plus(spelled)).casefold()

    if address.target == "/":
        # Naming a page of a site, or searching for the site, does not compose its front page.
        whole = rf"//{re.escape(address.authority)}(?![\w.:-]|/\w)"
        return bool(re.search(whole, plain(text)))
    return plain(address.authority + address.target) in plain(text)


def _named(text: str, like: Address) -> Iterator[Address]:
    return _readings(_WHOLE.findall(text), like)


def _bare(text: str, like: Address) -> Iterator[Address]:
    """People leave out the scheme."""
    return _readings((f"{like.scheme}://{each}" for each in _BARE.findall(text)), like)


def _readings(runs: Iterable[str], like: Address) -> Iterator[Address]:
    """Prose and Markdown leave it open where an address ends."""
    for run in runs:
        if run.isascii() and like.host not in run.lower():
            continue
        ends = [found.start() for found in _MAY_END_AT.finditer(run)][:_MOST_ENDS]
        for text in (run, *(run[:end] for end in ends)):
            for trimmed in {text, text.rstrip(".,:;!?*_'"), text.rstrip(".,:;!?*_')]")}:
                with suppress(WrongCall):
                    yield Address.of(trimmed)
