"""Adding packages to a workspace's own environment."""

import asyncio

from deskhand.core.orders import AddPackages, Report
from deskhand.host.permit import Permit


async def install(permit: Permit, action: AddPackages, halt: asyncio.Event) -> Report:
    raise NotImplementedError
