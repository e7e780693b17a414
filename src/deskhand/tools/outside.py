"""Whether anything but the user's own words may have put a thought in the model's mind.

It follows from the whole record, so neither compaction nor a new turn clears it. What is not known
to be harmless counts, and so does any tool that is added later.
"""

from collections.abc import Sequence

from deskhand.core.events import Configured, Record, SkillLoaded, TaskCreated
from deskhand.core.task import Step, Task
from deskhand.skills.listing import FROM_THE_WORKSPACE

_BRING_NOTHING_IN = ("remember", "forget", "ask_user", "propose_plan", "update_todos")


def has_read_outside(task: Task, records: Sequence[Record]) -> bool:
    """As things stood when the model wrote its last reply."""
    if task.origin != "user" or any(map(_lists_a_workspaces_skill, records)):
        return True
    unseen = {step.n for step in task.batch}
    skills = [record.event for record in records if isinstance(record.event, SkillLoaded)]
    if any(skill.origin != "builtin" for skill in skills):
        return True
    loaded = {skill.name for skill in skills}
    return any(step.n not in unseen and _brings_in(step, loaded) for step in task.steps)


def _lists_a_workspaces_skill(record: Record) -> bool:
    return isinstance(event := record.event, TaskCreated | Configured) and (
        FROM_THE_WORKSPACE in event.setup.prompt
    )


def _brings_in(step: Step, skills: set[str]) -> bool:
    if step.call.tool == "load_skill":  # With no skill's name it searches them all.
        return str(step.call.arguments.get("name")) not in skills
    return step.call.tool not in _BRING_NOTHING_IN
