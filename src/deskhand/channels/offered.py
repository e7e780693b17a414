"""The channels that the desk is handed."""

from deskhand.core.channels import Channel

CHANNELS: list[Channel] = []
