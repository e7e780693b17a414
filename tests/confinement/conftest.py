from contextlib import closing

import pytest

from tests.sites import Sites


@pytest.fixture
def ada(organisation):
    return organisation.member("ada")


@pytest.fixture
def inside():
    """Stands for a service on the server, such as its database."""
    with closing(Sites()) as service:
        service.serve("/", "<p>The payroll</p>")
        yield service
