"""Calendars: CalDAV, and the events in them."""
