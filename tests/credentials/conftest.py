from contextlib import closing

import pytest

from tests.credentials.apis import Api
from tests.mail.servers import certificate


@pytest.fixture
def api():
    with closing(Api()) as server:
        yield server


@pytest.fixture
def secure_api(tmp_path, monkeypatch):
    """With a certificate of the company's own, which this computer trusts."""
    certificate(pair := tmp_path / "pair.pem")
    (trusted := tmp_path / "company.pem").write_text(pair.read_text().partition("-----BEGIN PRIVATE")[0])
    monkeypatch.setenv("SSL_CERT_FILE", str(trusted))
    with closing(Api(pair)) as server:
        yield server
