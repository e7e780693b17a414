"""Sending a run's result to its job's destinations. A try is on record before it is made."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from deskhand.core import events as e
from deskhand.core.channels import Unconfirmed
from deskhand.core.computers import fetched_as
from deskhand.core.effects import Operate, Read, Send
from deskhand.core.errors import DeskhandError, NotFound, Refused, WrongCall
from deskhand.core.jobs import Job, Run
from deskhand.core.policy import Policy
from deskhand.core.senders import route_of
from deskhand.core.task import Task
from deskhand.core.wording import listed
from deskhand.desk.desk import Desk
from deskhand.desk.job_grants import recipients_of
from deskhand.desk.schedules import telling, views
from deskhand.harness.tool import Eyes
from deskhand.mail.failures import Unanswered
from deskhand.tools.mail.writing import attached, keep_copy
from deskhand.tools.messages import Dispatch

if TYPE_CHECKING:
    from deskhand.mail.composing import Attachment

Failures = dict[str, Exception]
Carrier = Callable[[Desk, Task, Policy, str, Sequence[str]], Awaitable[Failures]]
"""Sends a task's result under a subject. Returns the names that were refused, each with the reason."""

_MINUTES_TO_RETRY = (1, 5, 15, 60, 240, 720)
_LOST_SECONDS = 900
_UNKNOWN = "It may or may not have gone out, so it is not sent again by itself."


async def send_due(desk: Desk) -> float:
    """Returns when the next try is due."""
    for run in await desk.runs.to_send():
        if run.retry is not None and run.retry > time.time():
            return run.retry
        job = await desk.jobs.get(run.job)
        if run.state == "sending" and run.tries:
            lost = replace(run, state="undelivered", reason=f"Deskhand stopped. {_UNKNOWN}", retry=None)
            await telling.record(desk, job, run, lost, cause=run.tries)
        else:
            await _try(desk, job, run, asked=False)
    return min((run.retry or math.inf for run in await desk.runs.to_send()), default=math.inf)


async def send_again(desk: Desk, job_id: str, n: int) -> None:
    """The user's own act, so it needs no grant."""
    job, run = await desk.jobs.named(job_id), await desk.runs.get(job_id, n)
    if not run or run.state != "undelivered":
        raise WrongCall(f"Run {n} has no result that waits to be sent.")
    await _try(desk, job, run, asked=True)


async def _try(desk: Desk, job: Job | None, run: Run, *, asked: bool) -> None:
    trying = replace(run, state="sending", tries=run.tries + 1, retry=time.time() + _LOST_SECONDS)
    if not await desk.runs.update(run, trying, desk.user if asked else e.SYSTEM):
        return
    wanted = tuple(each for each in run.unsent if job and each in job.send_to)
    new, task = replace(trying, state="undelivered", unsent=wanted, retry=None), None
    waits = () if asked else _MINUTES_TO_RETRY[run.tries :]
    retry = time.time() + waits[0] * 60 if waits else None
    try:
        if not job or not wanted:
            raise Refused("The job no longer sends its results there.")
        task, failures = await _send(desk, job, new, asked=asked)
    except (DeskhandError, OSError) as error:
        failures = {each.name: error for each in run.unsent}
    if errors := [*dict.fromkeys(failures.values())]:
        reasons = (f"{x} {_UNKNOWN}" if isinstance(x, Unanswered | Unconfirmed) else str(x) for x in errors)
        final = any(isinstance(each, Unanswered | Unconfirmed | Refused | NotFound) for each in errors)
        left = tuple(each for each in wanted if each.name in failures)
        new = replace(new, unsent=left, reason=" ".join(reasons), retry=None if final else retry)
    else:
        new = replace(new, state="done", unsent=(), reason="")
    # The first failure is told, and the last.
    await telling.record(desk, job, trying, new, task, cause=0 if new.retry else new.tries)


async def _send(desk: Desk, job: Job, run: Run, *, asked: bool) -> tuple[Task, Failures]:
    """One way's failure is kept to its own recipients, so that nobody is sent the result twice."""
    log, names = await desk.open(run.task), [each.name for each in run.unsent]
    policy = await desk.policies.of(log.task)
    policy = replace(policy, recipients=recipients_of(job))
    for name in names:
        decision = policy.judge(Send(name))
        if decision.verdict == "deny":
            raise Refused(f"It may not be sent to {name}: {decision.reason}.")
        if decision.verdict != "allow" and not asked:
            raise Refused(f"The grant for {name} has ended, or a rule asks first. Send it yourself.")
    if run.tries == 1 and not asked and not await desk.policies.of_jobs.count(log.task, names):
        raise Refused("The job has sent as many messages as it was granted. Send it yourself.")
    subject = f"{job.title}, {views.clock(job, run.due)}"
    failures: Failures = {}
    for kind in dict.fromkeys(each.kind for each in run.unsent):
        own = [each.name for each in run.unsent if each.kind == kind]
        for group in [own] if kind == "mail" else [[name] for name in own]:
            try:
                failures |= await _CARRIERS[kind](desk, log.task, policy, subject, group)
            except (DeskhandError, OSError) as error:
                failures |= dict.fromkeys(group, error)
    if accepted := [name for name in names if name not in failures]:
        await log.append(e.UserTold(f"The result was accepted for {listed(accepted)}."))
    return log.task, failures


async def _files(desk: Desk, task: Task, policy: Policy, by: str) -> tuple["Attachment", ...]:
    if (decision := policy.judge(Operate(by, "send_message", "sends"))).verdict == "deny":
        raise Refused(f"It may not be sent from {by}: {decision.reason}.")
    computer = desk.keeper(task) if task.fetched else desk.visiting(task.workspace)
    places = [
        await computer.resolve(fetched_as(path) if task.fetched else path) for path in task.deliverables
    ]
    if barred := [place.path for place in places if policy.judge(Read(place)).verdict != "allow"]:
        raise Refused(f"The job may not read {listed(barred)}, so it cannot attach that.")
    return await attached(Eyes(task, computer, ()), places)


async def _message(desk: Desk, task: Task, policy: Policy, subject: str, to: Sequence[str]) -> Failures:
    [name] = to
    files = tuple((each.name, each.data) for each in await _files(desk, task, policy, route_of(name)))
    await desk.lines(task.setup.expert.connectors).send(
        name, Dispatch(task.id, task.id, subject, task.reply, files)
    )
    return {}


async def _mail(desk: Desk, task: Task, policy: Policy, subject: str, to: Sequence[str]) -> Failures:
    from deskhand.mail import sending
    from deskhand.mail.composing import Outgoing

    accounts = desk.accounts(task.setup.expert.connectors)
    account = accounts.chosen("mail", next(iter(accounts.names("mail")), None))
    files = await _files(desk, task, policy, account)
    login = await asyncio.to_thread(accounts.login, "mail", account)
    outgoing = Outgoing(login.settings, tuple(to), (), subject, task.reply, files, ())
    message, message_id = await asyncio.to_thread(outgoing.written)
    await desk.outbox.note(e.MailSent(account, task.id, 0, message_id))
    refused = await asyncio.to_thread(sending.send, login, to, message)
    await asyncio.to_thread(keep_copy, login, message, message_id)
    why = listed([f"{name} ({reason})" for name, reason in refused.items()])
    return dict.fromkeys(refused, DeskhandError(f"The server refused {why}."))


_CARRIERS: dict[str, Carrier] = {"mail": _mail, "chat": _message, "webhook": _message}
"""One for each kind of destination."""
