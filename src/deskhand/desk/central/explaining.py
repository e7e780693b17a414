"""What would be decided for a real account, expert and computer, and by which rule. Nothing is run."""

import asyncio
import os
from dataclasses import replace
from urllib.parse import urlsplit

from deskhand.computers.protocol import VISITOR
from deskhand.core.computers import on
from deskhand.core.effects import Authenticate
from deskhand.core.errors import NotFound, WrongCall
from deskhand.core.events import Setup
from deskhand.core.experts import ASSISTANT, among
from deskhand.core.messages import NO_MODEL
from deskhand.core.task import Task
from deskhand.desk.central.answering import Explanation, Known, Situation, answer, places_in
from deskhand.desk.central.turns import TurnBounds
from deskhand.desk.computers import enrolling
from deskhand.desk.desk import Desk
from deskhand.desk.replay.batches import unbegun
from deskhand.host import browsing
from deskhand.host.site import Site
from deskhand.models.choice import resolve
from deskhand.settings.policy_questions import PolicyQuestion


async def explain(asker: Desk, question: PolicyQuestion) -> Explanation:
    """The caller answers for the right to ask about another account."""
    desk = await _desk_of(asker, question.account)
    expert = await desk.experts.named(question.expert or ASSISTANT)
    own = await desk.of_expert(expert)
    setup = Setup("agent", question.access or expert.access or desk.settings.access, NO_MODEL, expert=expert)
    if question.computer and not await enrolling.is_the_hub(desk, question.computer):
        computer = await enrolling.current(desk, question.computer)
        greeting = await desk.links.last_greeting(computer.name)
        folder, home = (greeting.folder, greeting.home) if greeting else ("/workspace", "/")
        task, place = unbegun(desk, on(computer.name, folder), setup), places_in(folder, home)
    else:
        folder = os.path.realpath(own.folders.expanded(browsing.usual_workspace(own.settings)))
        site, computer = Site(VISITOR, folder, own.folders, own.settings), None
        task, place = unbegun(desk, folder, setup), lambda path, writing: site.place(path, writing=writing)
    situation = Situation(
        await own.policies.of(task), computer, place, await _known(desk, own, task, question)
    )
    return await asyncio.to_thread(answer, question, situation)


async def _desk_of(asker: Desk, name: str) -> Desk:
    if not name:
        return asker
    if not (account := await asker.directory.named(name)):
        raise NotFound(f"There is no account {name}.")
    return asker.of(account)


async def _known(desk: Desk, own: Desk, task: Task, question: PolicyQuestion) -> Known:
    name, expert = question.name, task.setup.expert
    match question.action:
        case "model" if name.startswith("speech:"):
            return Known(source=own.settings.speech.service_url or "local")
        case "model":
            try:
                model = resolve(name, own.settings)
            except WrongCall:
                return Known()
            model = replace(model, base_url=question.source or model.base_url)
            return Known(await TurnBounds(desk, task).against(model), model.base_url)
        case "skill" if not among(expert.skills, name):
            return Known(f"the expert {expert.name} has no skill {name}")
        case "skill":
            entries = await asyncio.to_thread(own.library.entries)
            return Known(source=next((x.origin for x in entries if x.name == name and not x.shadowed), None))
        case "call":
            return await _connector(own, task, *name.split("/", 1))
        case "credential" if saved := own.settings.credentials.get(name):
            use = Authenticate(name, saved.site, "browser" if saved.kind == "login" else "command")
            return Known(source=urlsplit(saved.site).netloc, environment=saved.environment, use=use)
        case "credential" if known := (await own.connectors.all()).get(name):
            return Known(source=urlsplit(known.connector.url).netloc, environment=known.connector.environment)
    return Known()


async def _connector(own: Desk, task: Task, name: str, tool: str) -> Known:
    if not among((expert := task.setup.expert).connectors, name):
        return Known(f"the expert {expert.name} has no connector {name}")
    if not (known := (await own.connectors.all()).get(name)):
        return Known(deed=None)
    offered = next((each for each in own.connectors.seen(name).survey.tools if each.name == tool), None)
    refusal = (await own.policies.central(expert.name)).against_connector(known.connector)
    return Known(refusal, deed=known.deed(offered) if offered else None)
