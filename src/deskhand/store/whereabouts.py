"""A data folder and its journal belong together.

With a second journal, tasks would seem lost, and deleting one would sweep away the other journal's payloads.
"""

from contextlib import closing, suppress
from pathlib import Path

from deskhand.blobs.disk import save
from deskhand.core.errors import DeskhandError
from deskhand.settings.database import VARIABLE
from deskhand.settings.folders import Folders
from deskhand.store.chain import Signer
from deskhand.store.database import Connection


def note(folders: Folders, name: str) -> None:
    """Of the PostgreSQL schema that has its journal. With none, that is in the folder itself."""
    if name:
        save(_note(folders), name.encode(), durable=True)
    else:
        _note(folders).unlink(missing_ok=True)


def require_here(folders: Folders) -> None:
    if noted := _noted(folders):
        raise DeskhandError(f"The journal of {folders.data} is in {noted}. Set {VARIABLE} to reach it.")


def require_there(folders: Folders, name: str, connection: Connection) -> None:
    """Before any table is made there, so that a database that was lost is not taken for a new one."""
    noted, signer = _noted(folders), Signer.of(folders)
    made = "signer" in connection.tables()
    if made and (row := connection.execute("SELECT public_key FROM signer").fetchone()):
        if not (there := signer.path.exists()) or row[0] != signer.public_key:
            raise DeskhandError(
                f"The signing key {signer.path} is {'not that of' if there else 'missing for'} "
                f"the journal in {name}. Every process needs the same DESKHAND_HOME. "
                "If the key was lost, restore it from a backup."
            )
        if not noted:
            note(folders, name)
    elif noted and (noted != name or not made):
        raise DeskhandError(
            f"The journal of {folders.data} was in {noted}, and {name} is empty. Check {VARIABLE}. "
            "If that journal is gone, bring it back with `deskhand restore`."
        )
    elif _has_its_own(folders):
        raise DeskhandError(
            f"The journal of {folders.data} is in SQLite. To move it, run `deskhand backup` without "
            f"{VARIABLE}, and then `deskhand restore` with it."
        )


def _has_its_own(folders: Folders) -> bool:
    if not (folders.data / "journal.db").exists():
        return False
    from deskhand.store.sqlite.database import connect

    with closing(connect(folders.data)) as connection:
        return bool(connection.execute("SELECT 1 FROM heads").fetchone())


def _noted(folders: Folders) -> str:
    with suppress(FileNotFoundError):
        return _note(folders).read_text("utf-8")
    return ""


def _note(folders: Folders) -> Path:
    return folders.data / "journal.postgres"
