"""The secrets by which an account calls the API."""

import secrets
import time

from deskhand.core.accounts import Account, Token
from deskhand.core.events import TokenIssued
from deskhand.desk.codes import hashed
from deskhand.desk.desk import Desk


async def issue(desk: Desk, account: Account, until: float) -> str:
    secret = f"{(token_id := secrets.token_hex(6))}.{secrets.token_urlsafe(32)}"
    await desk.directory.record(TokenIssued(Token(token_id, account.id, hashed(secret), until)), desk.user)
    return secret


async def holder(desk: Desk, secret: str) -> Account | None:
    token = await desk.directory.token(secret.partition(".")[0])
    if not token or token.until <= time.time() or not secrets.compare_digest(token.digest, hashed(secret)):
        return None
    account = await desk.directory.get(token.account)
    return account if account and not account.disabled else None
