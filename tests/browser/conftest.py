import pytest

from tests.host.web.conftest import dns  # noqa: F401
from tests.shop import Shop


@pytest.fixture
def shop(monkeypatch, user_home):
    """It also plays every public site, so nothing leaves this computer."""
    monkeypatch.setattr("deskhand.host.browser.working.EXPECT_SECONDS", 60)
    monkeypatch.setattr("deskhand.host.browser.browser.PATIENCE_MS", 60_000)
    served = Shop()
    monkeypatch.setenv("http_proxy", served.url)
    monkeypatch.setenv("https_proxy", served.url)
    yield served
    served.close()
