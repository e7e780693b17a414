"""Mail and calendar accounts, over IMAP, SMTP and CalDAV. Every call to a server blocks."""
