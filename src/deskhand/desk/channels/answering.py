"""Answers to cards. One counts only from the person asked, and only for the request that they were shown."""

import re
import time
from contextlib import suppress

from deskhand.core.errors import NotFound
from deskhand.core.requests import Approval, Plan, Questions
from deskhand.desk import answers, tasks
from deskhand.desk.channels.pairing import may_see
from deskhand.desk.channels.turn import Turn
from deskhand.store.chats import Card
from deskhand.store.tasklog import TaskLog

_YES = "yes|y|ok|okay|approve|confirm|同意|批准|确认|是|好的?|可以"
_NO = "no|n|deny|拒绝|不同意|否|不要?"
_VERDICT = re.compile(rf"(?i)(?:(?P<yes>{_YES})|{_NO})\s*[#＃]?(?P<n>[0-9]{{1,9}})?[.!。！]?")
_NUMBERED = re.compile(r"(?s)[#＃]([0-9]{1,9})(?![0-9])[\s:：,，]*(.+)")
_PRESSED = re.compile(r"([0-9]{1,9}) (\S+) (\w+)")


async def pressed(turn: Turn, value: str) -> None:
    if button := _PRESSED.fullmatch(value):
        card, log = await _waiting(turn, int(button[1]), button[2])
        await _settle(turn, card, log, button[3], "")


async def typed(turn: Turn, text: str) -> bool:
    """False if it names no card, and is no yes or no to the last one."""
    if (numbered := _NUMBERED.fullmatch(text)) and await turn.desk.chats.card(int(numbered[1])):
        card, log = await _waiting(turn, int(numbered[1]))
        verdict = _VERDICT.fullmatch(text := numbered[2])
        await _settle(turn, card, log, _choice(verdict) if verdict and not verdict["n"] else "", text)
        return True
    if not (verdict := _VERDICT.fullmatch(text)):
        return False
    if verdict["n"]:
        await _settle(turn, *await _waiting(turn, int(verdict["n"])), _choice(verdict), text)
        return True
    return await _bare(turn, _choice(verdict), text)


async def _bare(turn: Turn, choice: str, text: str) -> bool:
    """With no number, a yes does only for the request of this chat's task, and never for a high risk."""
    log, card = await turn.current(), await turn.desk.chats.last_card(turn.talk.chat)
    if log and isinstance(request := log.task.waiting, Approval | Plan):
        n = await turn.desk.chats.number(turn.talk.chat, log.task.id, log.task.asked_at)
        sure = (
            card
            and card.n == n
            and _seen(turn, card)
            and not (isinstance(request, Approval) and request.high_risk)
        )
        if not sure and choice == "yes":
            raise turn.declined("say_number", n=n)
        await turn.begin(log.task.id, log.task.seq)
        await _decide(turn, n, log, request, choice, "")
        return True
    if card and card.task != turn.talk.chat.task and not (log and log.task.waiting):
        with suppress(NotFound):
            if (
                other := (await turn.service.open(card.task)).task
            ).waiting and other.asked_at == card.request:
                raise turn.declined("answer_other", n=card.n)
    return False


def _choice(verdict: re.Match[str]) -> str:
    return "yes" if verdict["yes"] else "no"


def _seen(turn: Turn, card: Card) -> bool:
    return card.shown is not None and card.shown <= turn.heard.at


async def _waiting(turn: Turn, n: int, task: str = "") -> tuple[Card, TaskLog]:
    desk, sender = turn.desk, turn.talk.sender
    card = await desk.chats.card(n)
    if not (card and card.sender == sender.name and card.task.startswith(task) and _seen(turn, card)):
        raise turn.declined("not_asked", n=n)
    with suppress(NotFound):
        log = await turn.service.open(card.task)
        late = answers.missed_question(log.task) and not log.task.waiting
        if (log.task.waiting or late) and log.task.asked_at == card.request:
            if not await may_see(desk, sender, card.task):
                raise turn.declined("not_asked", n=n)
            return card, log
    raise turn.declined("gone", n=n)


async def _settle(turn: Turn, card: Card, log: TaskLog, choice: str, text: str) -> None:
    desk, talk = turn.desk, turn.talk
    await turn.begin(log.task.id, log.task.seq)
    answers.expect_question(log, card.request)
    request = log.task.waiting or answers.missed_question(log.task)
    if isinstance(request, Approval | Plan):
        await _decide(turn, card.n, log, request, choice, "" if choice else text)
    elif isinstance(request, Questions):
        await answers.answer(desk, log, [] if choice == "decide" else replies(request, text or choice))
        talk.tell("answered", n=card.n)
    elif choice == "no":
        await tasks.stop(desk, log)
        talk.tell("stopping")
    else:
        await (
            tasks.resume(desk, log, tasks.Choices())
            if choice
            else tasks.send(desk, log, text, tasks.Choices())
        )
        talk.tell("noted")


async def _decide(
    turn: Turn, n: int, log: TaskLog, request: Approval | Plan, choice: str, reason: str
) -> None:
    if log.task.waiting is not request:
        raise turn.declined("gone", n=n)
    if choice not in ("yes", "task"):
        await answers.deny(turn.desk, log, reason)
        turn.talk.tell("denied", n=n)
        return
    await answers.approve(turn.desk, log, for_task=choice == "task")
    expired = isinstance(request, Approval) and request.expires and request.expires <= time.time()
    turn.talk.tell("expired" if expired else "approved", n=n)


def replies(asked: Questions, text: str) -> list[str]:
    lines = [line for line in text.splitlines() if line.strip()]
    return lines if len(lines) == len(asked.questions) else [text]
