import signal
import tempfile

import pytest

from tests import forking


class Worker:
    """`deskhand worker` in a process of its own."""

    def __init__(self, cwd, *arguments, **variables):
        self._errors = tempfile.TemporaryFile("w+")  # noqa: SIM115
        self.process = forking.start(["worker", *arguments], cwd, variables=variables, stderr=self._errors)
        assert self.process.stdout.readline().startswith("ready "), self.stop()

    def stop(self):
        self.process.send_signal(signal.SIGCONT)
        self.process.terminate()
        self.process.communicate(timeout=60)
        self._errors.seek(0)
        errors = self._errors.read()
        assert "Traceback" not in errors, errors
        return errors


@pytest.fixture
def worker(model, workspace, user_home):
    """Starts one when called."""
    started = []
    yield lambda *given, **variables: started.append(Worker(workspace, *given, **variables)) or started[-1]
    for each in started:
        each.stop()


def in_the_queue(postgres, statement):
    from deskhand.store.postgres.queue import _SCHEMA

    return postgres.administer(statement, f"{postgres.database}?options=-csearch_path%3D{_SCHEMA}")
