"""What is on between two moments, in order."""

from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from itertools import islice

from deskhand.core.errors import DeskhandError
from deskhand.core.wording import counted, listed
from deskhand.mail.accounts import Login
from deskhand.mail.calendar import dav
from deskhand.mail.calendar.series import Occurrence, Series
from deskhand.mail.calendar.times import DAY, instant, spelled
from deskhand.mail.references import EventRef

_MOST = 300
_LONGEST_LINE = 400


@dataclass
class Agenda:
    start: datetime
    end: datetime
    zone: tzinfo
    _entries: list[tuple[datetime, str]] = field(default_factory=list)
    _calendars: list[str] = field(default_factory=list)
    _notes: list[str] = field(default_factory=list)

    def gather(self, login: Login, only: str | None) -> None:
        with dav.connected(login) as server:
            for calendar in [server.calendar(only)] if only else server.calendars:
                self._calendars.append(calendar.name)
                # A server takes whole days to be in a zone of its own.
                for ref, data in server.between(calendar, self.start - DAY, self.end + DAY):
                    self._add(ref, data)

    def __str__(self) -> str:
        entries = [text for _, text in sorted(self._entries)]
        cut = [f"Only the first {_MOST} are shown: ask for fewer days."] if len(entries) > _MOST else []
        total = f"{counted(len(entries), 'event')}, in the time of {self.zone}."
        footer = [total, *cut, f"Calendars: {listed(self._calendars, 30)}.", *self._notes[:10]]
        return "\n".join([*entries[:_MOST], f"[{' '.join(footer)}]"])

    def _add(self, ref: EventRef, data: bytes) -> None:
        try:
            series = Series(data, self.zone)
            for each in islice(series.between(self.start, self.end), 10 * _MOST):
                self._entries.append((instant(each.start, self.zone), self._entry(ref, series, each)))
        except (DeskhandError, ValueError, AttributeError, OverflowError) as error:
            self._notes.append(f"{ref} may be missing here. {error}")

    def _entry(self, ref: EventRef, series: Series, occurrence: Occurrence) -> str:
        slot = f"  occurrence={spelled(occurrence.slot, self.zone)}" if occurrence.slot else ""
        return "\n  ".join([*series.described(occurrence, _LONGEST_LINE), f"id={ref}{slot}"])
