"""The channels that the desk is handed."""

from deskhand.channels.dingtalk import DINGTALK
from deskhand.channels.feishu import FEISHU
from deskhand.channels.slack import SLACK
from deskhand.channels.telegram import TELEGRAM
from deskhand.channels.wecom import WECOM
from deskhand.core.channels import Channel

CHANNELS: list[Channel] = [FEISHU, DINGTALK, WECOM, SLACK, TELEGRAM]
