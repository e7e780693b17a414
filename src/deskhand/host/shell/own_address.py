"""Deskhand's own server, which no grant opens to the sandbox or to a fetch."""

import ipaddress
from contextlib import suppress

from deskhand.host.shell.confinement import MayReach
from deskhand.settings.folders import Folders

OWN_ADDRESS = "That is Deskhand's own address, which no grant opens."


def short_of_the_server(may_reach: MayReach, folders: Folders) -> MayReach:
    def guarded(host: str, port: int, address: str | None) -> bool:
        # Looked up each time, since the server may start while the command runs.
        if is_own(address or host, port, folders):
            from deskhand.host.shell.proxy_http import Refusal

            # A plain no would offer the user a grant.
            raise Refusal(403, "That is Deskhand's own address, which no grant opens to the sandbox.")
        return may_reach(host, port, address)

    return guarded


def is_own(host: str, port: int, folders: Folders) -> bool:
    return _is_this_machine(host) and _is_served(port, folders)


def _is_this_machine(name: str) -> bool:
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return name == "localhost"
    return address.is_loopback or address.is_unspecified


def _is_served(port: int, folders: Folders) -> bool:
    for file in (folders.server_address, folders.remote_address):
        with suppress(FileNotFoundError):
            if file.read_text("ascii").endswith(f":{port}"):
                return True
    return False
