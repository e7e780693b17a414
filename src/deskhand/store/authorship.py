"""Whether a file is the work of some task, as far as the record shows."""

import json
from pathlib import PurePath

from deskhand.core.events import StepEnded, StepHeld
from deskhand.store.database import Connection

_WORKSPACES = "SELECT id, json_extract(summary, '$.workspace') FROM tasks WHERE created <= ?"
_WRITTEN = """
    SELECT data FROM events WHERE list = ? AND type IN (?, ?) AND at <= ? AND data LIKE '%"files":[{%'
"""


def written(connection: Connection, path: str, until: float) -> bool:
    """The file, or any in the folder. Only a workspace is written unasked, so other tasks are passed over."""
    sought = PurePath(path)
    for task_id, workspace in connection.execute(_WORKSPACES, (until,)).fetchall():
        if sought.is_relative_to(workspace) or PurePath(workspace).is_relative_to(sought):
            rows = connection.execute(_WRITTEN, (task_id, StepEnded.__name__, StepHeld.__name__, until))
            # A database would make invalid text of a name that is not UTF-8.
            changes = (each for (data,) in rows.fetchall() for each in json.loads(data).get("files", ()))
            files = (PurePath(workspace, each["path"]) for each in changes if each["change"] != "deleted")
            if any(file.is_relative_to(sought) for file in files):
                return True
    return False
