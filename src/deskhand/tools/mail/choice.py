"""Which of these tools a task has."""

from deskhand.harness.tool import Tool
from deskhand.mail.accounts import Accounts


def mail_tools(accounts: Accounts) -> dict[str, type[Tool]]:
    tools: list[type[Tool]] = []
    if accounts.names("mail"):
        from deskhand.tools.mail.reading import ReadMessage, SaveAttachment, SearchMail
        from deskhand.tools.mail.writing import DraftMessage, SendMessage

        tools += [SearchMail, ReadMessage, SaveAttachment, DraftMessage, SendMessage]
    if accounts.names("calendar"):
        from deskhand.tools.mail.calendar import ChangeEvent, CreateEvent, DeleteEvent, ListEvents

        tools += [ListEvents, CreateEvent, ChangeEvent, DeleteEvent]
    return {tool.name(): tool for tool in tools}
