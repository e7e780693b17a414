"""The hosts that an installer may reach."""

import ipaddress
from dataclasses import dataclass, field

from deskhand.core.effects import Reach
from deskhand.core.policy import Policy
from deskhand.settings.network import Network

# Proxies that route by name, which are common in China, answer every look-up from this range.
_STAND_IN_ADDRESSES = ipaddress.ip_network("198.18.0.0/15")


@dataclass
class Reaching:
    """An index keeps its files on other hosts, so any public one passes. Of the rest, only the index does."""

    policy: Policy
    indexes: set[tuple[str, int]]
    network: Network
    _servers: set[tuple[str, int]] = field(default_factory=set)

    def __call__(self, host: str, port: int, address: str | None) -> bool:
        by_name = self.policy.unfenced.judge(Reach(f"{host}:{port}"))
        by_address = self.policy.for_addresses.judge(Reach(f"{address or host}:{port}"))
        if "deny" in (by_name.verdict, by_address.verdict) or by_name.asks_centrally:
            return False
        if address is None:
            return True
        if (host, port) in self.indexes:
            self._servers.add((address, port))
        ip = ipaddress.ip_address(address)
        ip = getattr(ip, "ipv4_mapped", None) or ip
        public = (ip.is_global or ip in _STAND_IN_ADDRESSES) and not self.network.barring(host, port, address)
        return (address, port) in self._servers or public
