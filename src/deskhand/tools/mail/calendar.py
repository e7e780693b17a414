"""Listing, making, changing and deleting events."""

import asyncio
import uuid
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from deskhand.core.effects import Effect, Operate, Risk, Send
from deskhand.core.errors import DeskhandError, NotFound, WrongCall
from deskhand.core.wording import listed
from deskhand.harness.tool import Eyes, Hands, Result, Tool
from deskhand.mail.accounts import Accounts
from deskhand.mail.calendar import times
from deskhand.mail.references import EventRef
from deskhand.tools.mail.shared import Account, Addresses, changed_meanwhile, require_as_shown, unanswered

if TYPE_CHECKING:
    from deskhand.mail.calendar.changes import Change
    from deskhand.mail.calendar.dav import Dav
    from deskhand.mail.calendar.editing import Wishes

_MOST_DAYS = 370
Zone = Annotated[str | None, Field(max_length=100, description="IANA name. Default: the user's")]


class ListEvents(Tool):
    """List the events in the user's calendars, with each occurrence of those that repeat."""

    offered = False

    start: str | None = Field(None, description="A date or a time. Default: today")
    end: str | None = Field(None, description="The last day, or a time. Default: a week on")
    calendar: str | None = None
    time_zone: Zone = None
    account: str | None = Field(None, description="Default: all")

    def _accounts(self, accounts: Accounts) -> list[str]:
        everything = [] if self.account or self.calendar else accounts.names("calendar")
        return everything or [accounts.chosen("calendar", self.account)]

    async def effects(self, eyes: Eyes) -> list[Effect]:
        return [Operate(name, self.name(), "reads") for name in self._accounts(eyes.service(Accounts))]

    async def run(self, hands: Hands) -> Result:
        return Result(await asyncio.to_thread(self._list, hands.service(Accounts)))

    def _list(self, accounts: Accounts) -> str:
        from deskhand.mail.calendar.agenda import Agenda

        zone = times.zone_named(self.time_zone)
        first = times.parsed(self.start, zone) if self.start else datetime.now(zone).date()
        last = times.parsed(self.end, zone) if self.end else first + 6 * times.DAY
        start = times.instant(first, zone)
        end = times.instant(last if isinstance(last, datetime) else last + times.DAY, zone)
        if not timedelta() < end - start <= _MOST_DAYS * times.DAY:
            raise WrongCall(f"`end` has to be after `start`, by at most {_MOST_DAYS} days.")
        agenda = Agenda(start, end, zone)
        for name in self._accounts(accounts):
            agenda.gather(accounts.login("calendar", name), self.calendar)
        return str(agenda)


class _Changing(Tool):
    changes = True
    offered = False

    time_zone: Zone = None

    def _account(self, accounts: Accounts) -> str:
        raise NotImplementedError

    def _work_out(self, server: "Dav") -> "Change":
        raise NotImplementedError

    async def effects(self, eyes: Eyes) -> list[Effect]:
        account = self._account(accounts := eyes.service(Accounts))
        try:
            return self._effects(await asyncio.to_thread(self._foreseen, accounts))
        except (NotFound, WrongCall):
            # The fault tells what the account holds, so it is met again in a step that may only read.
            return [Operate(account, self.name(), "reads")]

    async def preview(self, eyes: Eyes) -> str:
        return (await asyncio.to_thread(self._foreseen, eyes.service(Accounts))).shown()

    async def run(self, hands: Hands) -> Result:
        return await asyncio.to_thread(self._make, hands)

    def _effects(self, change: "Change") -> list[Effect]:
        found: list[Effect] = [*map(Send, change.recipients)]
        found.append(Operate(change.ref.account, self.name(), "sends" if found else "changes"))
        return found

    def _foreseen(self, accounts: Accounts) -> "Change":
        from deskhand.mail.calendar import dav

        with dav.connected(accounts.login("calendar", self._account(accounts))) as server:
            return self._work_out(server)

    def _make(self, hands: Hands) -> Result:
        from deskhand.mail import failures
        from deskhand.mail.calendar import dav

        accounts, started = hands.service(Accounts), hands.task.step(hands.step).started
        with dav.connected(accounts.login("calendar", self._account(accounts))) as server:
            change = self._work_out(server)
            if not started or tuple(self._effects(change)) != started.effects:
                raise changed_meanwhile()
            require_as_shown(hands, change.shown())
            told = _who_is_told(server, change)
            try:
                change.make(server)
            except failures.Unanswered as error:
                return unanswered(f"{error} The calendar may or may not have been changed.")
            return _read_back(server, change, told)


class _Describing(_Changing):
    title: str | None = Field(None, max_length=500)
    start: str | None = Field(None, description="A time (2027-03-31T09:30), or a date for whole days")
    end: str | None = Field(None, description="A time, or the last day")
    location: str | None = Field(None, max_length=1000)
    notes: str | None = Field(None, max_length=20_000)
    repeat: str | None = Field(None, max_length=300, description="Such as FREQ=WEEKLY;BYDAY=MO;COUNT=10")
    attendees: Addresses | None = Field(None, description="All of them. They may be sent invitations")

    def _wishes(self) -> "Wishes":
        from deskhand.mail.calendar.editing import Wishes

        texts = (self.title, self.start, self.end, self.location, self.notes, self.repeat)
        return Wishes(*texts, self.attendees, bool(self.time_zone))


class CreateEvent(_Describing):
    """Add an event to a calendar. It lasts an hour or a day unless it has an `end`."""

    title: str = Field(min_length=1, max_length=500)
    start: str = Field(description="A time (2027-03-31T09:30), or a date for whole days")
    calendar: str | None = Field(None, description="Default: the first")
    account: Account = None

    def _account(self, accounts: Accounts) -> str:
        return accounts.chosen("calendar", self.account)

    def _work_out(self, server: "Dav") -> "Change":
        from deskhand.mail.calendar.changes import creation

        zone = times.zone_named(self.time_zone)
        return creation(server, self.calendar, str(uuid.uuid4()), self._wishes(), zone)


class _OnEvent(_Changing):
    id: str = Field(description="From list_events")
    occurrence: str | None = Field(None, description="From list_events. Without it, the whole series")

    def _account(self, accounts: Accounts) -> str:
        return accounts.chosen("calendar", EventRef.of(self.id).account)

    def _altered(self, server: "Dav", wishes: "Wishes | None") -> "Change":
        from deskhand.mail.calendar.changes import alteration

        zone = times.zone_named(self.time_zone)
        slot = None if self.occurrence is None else times.parsed(self.occurrence, zone)
        return alteration(server, EventRef.of(self.id), slot, wishes, zone)


class ChangeEvent(_Describing, _OnEvent):
    """Change what is given of an event, and keep the rest. An empty value removes it."""

    def _work_out(self, server: "Dav") -> "Change":
        return self._altered(server, self._wishes())


class DeleteEvent(_OnEvent):
    """Delete an event, or one occurrence of it."""

    def _work_out(self, server: "Dav") -> "Change":
        return self._altered(server, None)

    def _effects(self, change: "Change") -> list[Effect]:
        return [*super()._effects(change), Risk("delete an event beyond undo", (change.title,), 1)]


def _who_is_told(server: "Dav", change: "Change") -> str:
    if not change.recipients:
        return ""
    if server.invites():
        return f"The calendar server may write to {listed(change.recipients)}. Delivery is not known."
    return "This calendar server sends no invitations, so the attendees have not been told."


def _read_back(server: "Dav", change: "Change", told: str) -> Result:
    try:
        difference = change.difference(server)
    except DeskhandError as error:
        return Result(f"The server accepted the change, but it could not be read back. {error} {told}")
    if difference:
        return Result(f"The server accepted the change, but now has this instead: {difference}", failed=True)
    lines = ("Done, and read back.", change.shown(), f"id={change.ref}" if change.after else "", told)
    return Result("\n".join(filter(None, lines)), verified="read back")
