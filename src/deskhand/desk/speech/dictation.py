"""What the user said, as text for an input box. Neither the sound nor the text is kept."""

import re

from deskhand.core.errors import WrongCall
from deskhand.core.speech import BYTES_A_SECOND
from deskhand.desk.desk import Desk

_MOST_MINUTES = 4
_CHINESE = "\u3000-\u303f\u4e00-\u9fff\uff00-\uffef"


async def dictated(desk: Desk, sound: bytes) -> str:
    if len(sound) > (_MOST_MINUTES * 60 + 5) * BYTES_A_SECOND:
        raise WrongCall(f"A dictation lasts at most {_MOST_MINUTES} minutes. Record anything longer.")
    text = " ".join(segment.text for segment in await desk.models.speech.hear(sound))
    return re.sub(f"(?<=[{_CHINESE}]) (?=[{_CHINESE}])", "", text)
