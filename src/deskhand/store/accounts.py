"""An organisation's accounts and their tokens, in the list of the owner's desk."""

from deskhand.core.accounts import Account, Token
from deskhand.core.events import AccountSaved, Actor, Record, TokenIssued, TokenRevoked
from deskhand.store.desk_list import DeskState
from deskhand.store.journal import DESK, Journal


class Directory(DeskState):
    def __init__(self, journal: Journal) -> None:
        super().__init__(journal)
        self._accounts: dict[str, Account] = {}
        self._tokens: dict[str, Token] = {}

    async def all(self) -> list[Account]:
        """Oldest first, with those that are disabled."""
        return await self._read(lambda: list(self._accounts.values()))

    async def get(self, account_id: str) -> Account | None:
        return await self._read(lambda: self._accounts.get(account_id))

    async def token(self, token_id: str) -> Token | None:
        return await self._read(lambda: self._tokens.get(token_id))

    async def record(self, event: AccountSaved | TokenIssued | TokenRevoked, by: Actor) -> None:
        await self._journal.append(DESK, [event], by)

    def _apply(self, record: Record) -> None:
        match record.event:
            case AccountSaved(account):
                self._accounts[account.id] = account
            case TokenIssued(token):
                self._tokens[token.id] = token
            case TokenRevoked(token_id):
                self._tokens.pop(token_id, None)
