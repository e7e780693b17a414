import pytest

from deskhand.desk.computers import absences
from tests.computers.kinds import Device, Sshd


@pytest.fixture(scope="session")
def sshd(tmp_path_factory):
    started = Sshd(tmp_path_factory.mktemp("sshd"))
    yield started
    started.relay.close()


@pytest.fixture
def lend(server, workspace):
    """Makes a device for the workspace, which is not started yet."""
    made = []

    def make(*options, folder=workspace, **more):
        made.append(Device(server, folder, *options, **more))
        return made[-1]

    yield make
    for device in made:
        device.close()


@pytest.fixture
def office(lend):
    return lend().start()


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(absences, "PATIENCE_SECONDS", 0)
