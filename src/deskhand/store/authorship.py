"""Whether a file is the work of some task, as far as the record shows."""

import json
from pathlib import PurePath

from deskhand.core.events import StepEnded, StepHeld
from deskhand.store.database import Connection

_WORKSPACES = "SELECT id, json_extract(summary, '$.workspace') FROM tasks WHERE created <= ?"
_WRITTEN = """
    SELECT file.value FROM events, json_each(events.data, '$.files') AS file
    WHERE list = ? AND events.type IN (?, ?) AND at <= ? AND json_extract(file.value, '$.change') != 'deleted'
"""


def written(connection: Connection, path: str, until: float) -> bool:
    """The file, or any in the folder. Only a workspace is written unasked, so other tasks are passed over."""
    sought = PurePath(path)
    for task_id, workspace in connection.execute(_WORKSPACES, (until,)).fetchall():
        if sought.is_relative_to(workspace) or PurePath(workspace).is_relative_to(sought):
            rows = connection.execute(_WRITTEN, (task_id, StepEnded.__name__, StepHeld.__name__, until))
            # SQLite would make invalid text of a name that is not UTF-8.
            files = (PurePath(workspace, json.loads(each)["path"]) for (each,) in rows.fetchall())
            if any(file.is_relative_to(sought) for file in files):
                return True
    return False
