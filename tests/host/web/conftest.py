import socket

import pytest

from tests.sites import Sites


@pytest.fixture(autouse=True)
def dns(monkeypatch):
    """Stands in for DNS. Only names under inside.test are found, and they are on loopback."""
    asked, real = [], socket.getaddrinfo

    def getaddrinfo(host, port, *arguments, **options):
        name = host.decode() if isinstance(host, bytes) else host
        if name.endswith(".test"):
            asked.append(name)
        here = name.endswith("inside.test") or name == "localhost"
        return real("127.0.0.1" if here else name, port, type=socket.SOCK_STREAM, flags=socket.AI_NUMERICHOST)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return asked


@pytest.fixture
def sites(monkeypatch):
    served = Sites()
    monkeypatch.setenv("http_proxy", served.url)
    monkeypatch.setenv("https_proxy", served.url)
    yield served
    served.close()
