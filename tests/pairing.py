"""A hub that listens for other devices, and a device that is paired with it."""

import datetime
import ipaddress
import socket
import ssl

import httpx2
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.driver import configure, home
from tests.serving import Server


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


def certificate(days=30):
    """For 127.0.0.1, with its key in the same file."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, period = x509.Name.from_rfc4514_string("CN=hub"), (now, now + datetime.timedelta(days))
    names = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, *period).add_extension(names, False)
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (file := home() / "hub.pem").write_bytes(draft.sign(key, hashes.SHA256()).public_bytes(pem) + secret)
    return file


def with_tls(days=30):
    """Returns the address for other devices."""
    address = f"127.0.0.1:{free_port()}"
    configure(f'[remote]\nurl = "https://{address}"\nlisten = "{address}"\ncertificate = "hub.pem"\n')
    certificate(days)
    return f"https://{address}"


class Paired(Server):
    """Makes the calls of a `Server` with a device's own token."""

    def __init__(self, server, kind="phone", name=""):
        invitation = server.post("/devices/invitations", kind=kind, name=name)
        self.workspace, (self.url, _, self.code) = server.workspace, invitation["link"].partition("/#code=")
        trusted = ssl.create_default_context(cafile=home() / "hub.pem") if "https" in self.url else False
        self.http = httpx2.Client(base_url=f"{self.url}/api", verify=trusted, trust_env=False, timeout=60)
        self.token = self.call("POST", "/sign-in", headers=bearer(self.code))["token"]
        self.http.headers.update(bearer(self.token))
        self.id = self.get("/devices")["you"]["id"]


def bearer(secret):
    return {"authorization": f"Bearer {secret}"}
