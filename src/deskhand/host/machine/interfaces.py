"""Whether the machine is on any network, where no service tells. Nothing is sent."""

import socket
from ipaddress import ip_address

import psutil


def unplugged() -> bool:
    up = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    addresses = (
        ip_address(each.address.partition("%")[0])
        for name, own in psutil.net_if_addrs().items()
        for each in own
        if name in up and each.family in (socket.AF_INET, socket.AF_INET6)
    )
    return all(address.is_loopback or address.is_link_local for address in addresses)
