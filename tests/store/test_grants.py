import pytest

from deskhand.core.errors import DeskhandError
from deskhand.core.events import SYSTEM
from deskhand.core.rules import Grant
from deskhand.store.grants import Grants
from tests.watching import rows

pytestmark = pytest.mark.both_stores


@pytest.mark.parametrize("long_lived", [False, True])
@pytest.mark.parametrize(
    "change",
    [
        "DELETE FROM events WHERE type = 'Revoked'",
        "UPDATE events SET type = 'TaskListed' WHERE type = 'Revoked'",
        "UPDATE heads SET (seq, hash) = (SELECT 0, '')",
        "DELETE FROM heads",
    ],
)
async def test_a_revoked_grant_cannot_be_brought_back(journal, change, long_lived):
    grants = Grants(journal)
    await grants.give(grant := Grant("g", ()), SYSTEM)
    assert await grants.current() == [grant]
    await grants.revoke(grant.id, SYSTEM)

    rows(change)

    with pytest.raises(DeskhandError, match="desk was altered"):
        await (grants if long_lived else Grants(journal)).current()


@pytest.mark.sqlite_only
async def test_while_the_head_has_not_moved_only_the_head_is_read(task, journal):
    grants, statements = Grants(journal), []
    await grants.current()
    await journal.database.run(lambda connection: connection.set_trace_callback(statements.append))

    await grants.current()

    [only] = statements
    assert "FROM heads" in only
