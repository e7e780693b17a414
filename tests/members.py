"""A server with accounts, and a client for each. They skip the sign-in, which has tests of its own."""

import asyncio
import secrets
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2

from deskhand.core.accounts import Account
from deskhand.core.events import AccountSaved
from deskhand.desk.desk import Desk
from deskhand.desk.organisation import tokens
from deskhand.settings.folders import Folders
from tests.serving import Server


class Member(Server):
    """Calls the server as one account. Its workspace is that account's folder."""

    def __init__(self, server, account, token):
        self.account, self.token, self.url = account, token, server.url
        (folders := Folders.find().of(account.id)).create()
        self.folders, self.workspace = folders, folders.files
        headers = {"authorization": f"Bearer {token}"}
        self.http = httpx2.Client(base_url=f"{self.url}/api", headers=headers, trust_env=False, timeout=60)


class Organisation:
    def __init__(self, server):
        self.server, self._members = server, []

    def member(self, name, *roles, groups=()):
        account = Account(secrets.token_hex(6), name, groups=tuple(groups), roles=("member", *roles))

        async def add():
            async with Desk("terminal") as desk:
                await desk.directory.record(AccountSaved(account), desk.user)
                return await tokens.issue(desk, account, time.time() + 3600)

        with ThreadPoolExecutor(1) as thread:  # The test may have a loop of its own.
            self._members.append(Member(self.server, account, thread.submit(asyncio.run, add()).result()))
        return self._members[-1]

    def close(self):
        for member in self._members:
            member.http.close()
