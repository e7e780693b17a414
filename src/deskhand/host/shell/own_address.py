"""The server, which no grant opens to the sandbox."""

from deskhand.host.shell.confinement import MayReach
from deskhand.settings.folders import Folders
from deskhand.settings.network import OWN_ADDRESS, Network

_OWN = "That is Deskhand's own address, which no grant opens to the sandbox."


def short_of_the_server(may_reach: MayReach, folders: Folders) -> MayReach:
    def guarded(host: str, port: int, address: str | None) -> bool:
        # Looked up each time, since the server may start while the command runs.
        if why := Network(folders).barring(host, port, address):
            from deskhand.host.shell.proxy_http import Refusal

            # A plain no would offer the user a grant.
            raise Refusal(403, _OWN if why == OWN_ADDRESS else why)
        return may_reach(host, port, address)

    return guarded
