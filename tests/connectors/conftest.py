import pytest

from tests.connectors.making import StandIn


@pytest.fixture
def crm(tmp_path):
    return StandIn(tmp_path)
