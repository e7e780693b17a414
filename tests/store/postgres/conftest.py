import pytest

from deskhand.settings.folders import Folders
from deskhand.store.journal import Journal


@pytest.fixture
def store(postgres):
    return "postgres"


@pytest.fixture
async def opening(postgres):
    """Opens a journal. Under another URL it shares no connection, as if in another process."""
    opened = []

    def open_journal(url=postgres.url, folders=None):
        (folders := folders or Folders.find()).create()
        opened.append(Journal(folders, url))
        return opened[-1]

    yield open_journal
    for each in opened:
        await each.database.close()


@pytest.fixture
def elsewhere(opening, postgres):
    return opening(f"{postgres.url}?application_name=elsewhere")
