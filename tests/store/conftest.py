import pytest

from deskhand.store.journal import Journal
from tests.driver import home
from tests.scripted import say


@pytest.fixture
async def journal():
    opened = Journal(home())
    yield opened
    await opened.database.close()


@pytest.fixture
async def task(desk, model):
    model.script(say("Done."))
    return await desk.run()
