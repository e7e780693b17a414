import pytest

from deskhand.settings.database import database_url
from deskhand.settings.folders import Folders
from deskhand.store.journal import Journal
from tests.scripted import say


@pytest.fixture
async def journal():
    opened = Journal(Folders.find(), database_url())
    yield opened
    await opened.database.close()


@pytest.fixture
async def task(desk, model):
    model.script(say("Done."))
    return await desk.run()
