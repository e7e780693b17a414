"""SeaweedFS on loopback, as an S3-compatible server that checks signatures."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx2
from obstore.exceptions import BaseError
from obstore.store import S3Store

from tests.driver import eventually

_PORTS = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]


def _free_ports():
    """Below those that the system hands out, which another test could get first."""
    ports = []
    with ExitStack() as held:
        while len(ports) < len(_PORTS):
            with suppress(OSError):
                held.enter_context(
                    socket.create_server(("127.0.0.1", port := 12000 + secrets.randbelow(8000)))
                )
                ports.append(port)
    return dict(zip(_PORTS, ports, strict=True))


class S3:
    def __init__(self, folder):
        weed = shutil.which(
            "weed", path=os.pathsep.join([f"{sys.prefix}/seaweedfs/bin", *os.get_exec_path()])
        )
        assert weed, "Install SeaweedFS first: scripts/test does."
        ports, key = _free_ports(), {"accessKey": "tester", "secretKey": secrets.token_hex(16)}
        self._ports = ports
        identity = {"name": "tester", "credentials": [key], "actions": ["Admin"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        options = ports | {"ip": "127.0.0.1", "ip.bind": "127.0.0.1", "dir": folder, "master.peers": "none"}
        options |= {"s3.config": folder / "s3.json", "s3.port.iceberg": 0, "master.telemetry": "false"}
        options |= {"master.volumeSizeLimitMB": 16, "volume.max": 32, "volume.minFreeSpace": 0}
        command = [weed, "server", "-s3", *(f"-{name}={value}" for name, value in options.items())]
        with (folder / "log").open("w") as log:
            self._process = subprocess.Popen(command, cwd=folder, env={}, stdout=log, stderr=log)
        self.variables = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3.port']}",
            "AWS_ALLOW_HTTP": "true",
            "AWS_ACCESS_KEY_ID": key["accessKey"],
            "AWS_SECRET_ACCESS_KEY": key["secretKey"],
        }

        def ready():
            assert self._process.poll() is None, (folder / "log").read_text()
            with suppress(httpx2.HTTPError, BaseError, FileNotFoundError):
                httpx2.post(f"http://127.0.0.1:{ports['filer.port']}/buckets/desk/", trust_env=False)
                return self._client("s3://desk").put("ready", b"yes")

        eventually(ready)

    def use(self, monkeypatch):
        url = f"s3://desk/{secrets.token_hex(4)}"
        for name, value in {**self.variables, "DESKHAND_BLOBS_URL": url}.items():
            monkeypatch.setenv(name, value)
        return self._client(url)

    def close(self):
        self._process.kill()
        self._process.wait()
        for port in self._ports.values():
            for left in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                left.unlink()

    def _client(self, url):
        config = {name.lower(): value for name, value in self.variables.items() if name != "AWS_ALLOW_HTTP"}
        return S3Store.from_url(
            url, config=config, client_options={"allow_http": True}, retry_config={"max_retries": 0}
        )
